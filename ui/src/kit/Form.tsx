import { type ReactNode, useId } from "react"
import { useBusy } from "./controls"

interface Field {
  label: string
  value?: string
  required?: boolean
  /** Offered as a list, of which the first is chosen. */
  options?: readonly string[]
  /** What leaving it empty means. */
  hint?: string
  /** Suggested, where any text will do. */
  hints?: string[]
  /** Several lines, in a fixed-width font. */
  code?: boolean
}

interface Props<Name extends string> {
  verb: string
  fields: Record<Name, Field | undefined>
  /** Controls that keep their own state, after the fields. */
  children?: ReactNode
  onSubmit(values: Record<Name, string>): unknown
}

export function Form<Name extends string>({ verb, fields, children, onSubmit }: Props<Name>) {
  const id = useId()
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
      {Object.entries(fields as Record<string, Field>)
        .filter(([, field]) => field)
        .map(([name, { label, value, required, options, hint, hints, code }]) => {
          const shared = { name, required, defaultValue: value, "aria-label": label, dir: "auto" }
          return (
            // biome-ignore lint/a11y/noLabelWithoutControl: each branch is a control
            <label key={name} className={code ? "long" : undefined}>
              <span className="muted small">{label}</span>
              {options ? (
                <select {...shared}>
                  {options.map((option) => (
                    <option key={option} value={option}>
                      {option}
                    </option>
                  ))}
                </select>
              ) : code ? (
                <textarea {...shared} rows={4} spellCheck={false} />
              ) : (
                <>
                  <input {...shared} placeholder={hint} list={hints && id + name} />
                  {hints && (
                    <datalist id={id + name}>
                      {hints.map((one) => (
                        <option key={one} value={one} />
                      ))}
                    </datalist>
                  )}
                </>
              )}
            </label>
          )
        })}
      {children}
      <div className="long">
        <button type="submit" className="button primary" aria-busy={busy}>
          {verb}
        </button>
      </div>
    </form>
  )
}
