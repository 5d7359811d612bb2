import type { ComponentProps } from "react"
import { Form } from "../../kit"
import { useKept } from "./useResult"

type Props<Name extends string> = ComponentProps<typeof Form<Name>> & {
  /** Told what the fields hold now. */
  onChange?(values: Record<string, string>): void
}

/** A form whose fields are as they were left when its tab is opened again. */
export function KeptForm<Name extends string>({ fields, onChange, ...props }: Props<Name>) {
  const [kept, keep] = useKept<Record<string, string>>(`form ${props.verb}`, {})
  const filled = Object.entries<object | undefined>(fields).map(([name, field]) => [
    name,
    field && name in kept ? { ...field, value: kept[name] } : field,
  ])
  function change({ name, value }: HTMLInputElement) {
    keep({ ...kept, [name]: value })
    onChange?.({ ...kept, [name]: value })
  }
  return (
    <div onChange={({ target }) => change(target as HTMLInputElement)}>
      <Form<Name> {...props} fields={Object.fromEntries(filled)} />
    </div>
  )
}
