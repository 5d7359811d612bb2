import { createContext, useContext, useEffect, useState } from "react"
import type { Arguments, Client, Outcome } from "./client"

export const Connection = createContext<{ client: Client; visible: boolean }>(undefined as never)

export interface Query<Data> {
  data?: Data & Outcome
  error?: string
  reload(): void
}

interface Options {
  /** Run it once. For a command that is costly, or that itself stores something. */
  once?: boolean
  /** Also run it this often, in milliseconds, for what changes outside the suite's files. */
  every?: number
  /** Go on showing the last result while one for new arguments loads. */
  keep?: boolean
}

interface State {
  key: string
  data?: Outcome
  error?: string
}

/** A command's result, kept current for as long as it is on screen. No command, no request. */
export function useCommand<Data>(
  command: string | false | undefined,
  given: Arguments = {},
  { once = false, every = 10_000, keep = false }: Options = {},
): Query<Data> {
  const { client, visible } = useContext(Connection)
  const [state, setState] = useState<State>({ key: "" })
  const [attempt, setAttempt] = useState(0)
  const key = command ? JSON.stringify([command, given]) : ""
  const active = visible || once

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt is a reason to load
  useEffect(() => {
    if (!key || !active) return
    let wanted = true
    const load = oneAtATime(async () => {
      const result = wanted && (await client.run(...(JSON.parse(key) as [string, Arguments])))
      if (!result || !wanted) return
      if (!once && !isFailure(result)) client.remember(key, result)
      setState((old) => next(old, key, result))
    })
    load()
    const stop = once ? undefined : client.onChange(load)
    const timer = once ? undefined : setInterval(load, every)
    return () => {
      wanted = false
      stop?.()
      clearInterval(timer)
    }
  }, [client, key, active, once, every, attempt])

  const current = state.key === key
  const data = current ? state.data : (client.recall(key) ?? (keep ? state.data : undefined))
  return {
    data: data as Query<Data>["data"],
    error: current ? state.error : undefined,
    reload: () => setAttempt(attempt + 1),
  }
}

/** An error that comes with fields, such as a preview, is something to show. */
export function isFailure(result: Outcome) {
  const said = ["status", "error", "usage"]
  return result.status === "error" && Object.keys(result).every((field) => said.includes(field))
}

/** An unchanged result renders nothing, and a failure leaves the last one on screen. */
function next(old: State, key: string, result: Outcome): State {
  const data = old.key === key ? old.data : undefined
  const state = isFailure(result) ? { key, data, error: result.error } : { key, data: result }
  return JSON.stringify(state) === JSON.stringify(old) ? old : state
}

/** Calls that come while it runs become a single run afterwards. */
function oneAtATime(work: () => Promise<void>) {
  let due = 0
  return async () => {
    if (due++) return
    while (due) {
      due = 1
      await work()
      due--
    }
  }
}
