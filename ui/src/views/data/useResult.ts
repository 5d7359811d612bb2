import { useState } from "react"
import { useAct } from "../../api"

/** Runs a command, and keeps its result for showing. */
export function useResult<Data>(command: string) {
  const act = useAct()
  const [result, setResult] = useState<Data>()
  const run = async (given: Record<string, unknown>) =>
    setResult(await act<Data>(command, given, { quiet: true }))
  return [result, run] as const
}
