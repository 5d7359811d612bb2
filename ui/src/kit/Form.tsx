import { useBusy } from "./controls"

interface Field {
  label: string
  value?: string
  required?: boolean
  /** Offered as a list, of which the first is chosen. */
  options?: readonly string[]
  /** Several lines, in a fixed-width font. */
  code?: boolean
}

interface Props<Name extends string> {
  verb: string
  fields: Record<Name, Field>
  onSubmit(values: Record<Name, string>): unknown
}

export function Form<Name extends string>({ verb, fields, onSubmit }: Props<Name>) {
  const [busy, run] = useBusy()
  return (
    <form
      className="fields"
      onSubmit={(event) => {
        event.preventDefault()
        const values = Object.fromEntries(new FormData(event.currentTarget))
        run(() => onSubmit(values as Record<Name, string>))
      }}
    >
      {Object.entries<Field>(fields).map(([name, { label, value, required, options, code }]) => {
        const shared = { name, required, defaultValue: value, "aria-label": label }
        return (
          // biome-ignore lint/a11y/noLabelWithoutControl: each branch is a control
          <label key={name} className={code ? "long" : undefined}>
            <span className="muted small">{label}</span>
            {options ? (
              <select {...shared}>
                {options.map((option) => (
                  <option key={option}>{option}</option>
                ))}
              </select>
            ) : code ? (
              <textarea {...shared} rows={4} spellCheck={false} />
            ) : (
              <input {...shared} />
            )}
          </label>
        )
      })}
      <div className="long">
        <button type="submit" className="button primary" aria-busy={busy}>
          {verb}
        </button>
      </div>
    </form>
  )
}
