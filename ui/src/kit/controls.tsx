import { type ReactNode, useRef, useState } from "react"

/** While work that was started is under way, another press does nothing. */
export function useBusy() {
  const [busy, setBusy] = useState(false)
  async function run(work: () => unknown) {
    if (busy) return
    setBusy(true)
    try {
      await work()
    } finally {
      setBusy(false)
    }
  }
  return [busy, run] as const
}

interface ButtonProps {
  onClick(): unknown
  children: ReactNode
  primary?: boolean
  quiet?: boolean
  disabled?: boolean
  /** Its name for a screen reader, where the text is not enough. */
  label?: string
}

export function Button({ onClick, children, primary, quiet, disabled, label }: ButtonProps) {
  const [busy, run] = useBusy()
  const pressed = useRef(false)
  // After the first half of a double click, the next item's button may be under the pointer.
  function press({ detail: clicks }: { detail: number }) {
    if (clicks > 1 && !pressed.current) return
    pressed.current = true
    run(onClick)
  }
  return (
    <button
      type="button"
      className={`button ${primary ? "primary" : quiet ? "quiet" : ""}`}
      aria-label={label}
      aria-busy={busy}
      disabled={disabled}
      onClick={press}
    >
      {children}
    </button>
  )
}

export function Switch(props: { label: string; on: boolean; onChange(on: boolean): unknown }) {
  const [busy, run] = useBusy()
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-label={props.label}
      aria-checked={props.on}
      aria-busy={busy}
      onClick={() => run(() => props.onChange(!props.on))}
    />
  )
}

interface ChoiceProps {
  label: string
  value: string
  /** Each value, and what it is called. */
  options: readonly (readonly [string, string])[]
  onChange(value: string): unknown
}

export function Choice({ label, value, options, onChange }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {options.map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  )
}

interface EntryProps {
  label: string
  verb: string
  /** The line is cleared if this gives anything: a result, say. */
  onSubmit(text: string): unknown
  /** A search may be empty, and emptying it is submitting it. */
  search?: boolean
}

/** A line of text, and the button that sends it. */
export function Entry({ label, verb, onSubmit, search }: EntryProps) {
  const [text, setText] = useState("")
  const [busy, run] = useBusy()
  return (
    <form
      className="entry"
      onSubmit={(event) => {
        event.preventDefault()
        run(async () => (await onSubmit(text.trim())) && setText(""))
      }}
    >
      <input
        type={search ? "search" : "text"}
        aria-label={label}
        placeholder={label}
        dir="auto"
        required={!search}
        value={text}
        onChange={({ target }) => {
          setText(target.value)
          if (search && !target.value) onSubmit("")
        }}
      />
      <button type="submit" className="button" aria-busy={busy}>
        {verb}
      </button>
    </form>
  )
}
