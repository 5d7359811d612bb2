import { createContext, useContext, useState } from "react"
import { useAct } from "../../api"

/** What a table's forms hold, so that it outlasts a change of tab. */
export const Memory = createContext(new Map<string, unknown>())

export function useKept<Value>(key: string, initial: Value) {
  const memory = useContext(Memory)
  const [value, setValue] = useState(memory.has(key) ? (memory.get(key) as Value) : initial)
  function keep(next: Value) {
    memory.set(key, next)
    setValue(next)
  }
  return [value, keep] as const
}

/** Runs a command, and keeps its result for showing. */
export function useResult<Data>(command: string) {
  const act = useAct()
  const [result, setResult] = useKept<Data | undefined>(command, undefined)
  const run = async (given: Record<string, unknown>) =>
    setResult(await act<Data>(command, given, { quiet: true }))
  return [result, run] as const
}
