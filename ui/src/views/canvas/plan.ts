import { useAct } from "../../api"
import type { Tone } from "../../kit"

export type Author = "agent" | "user" | "background" | "unknown" | "several"

export interface Write {
  path: string
  change: string
  by: Author
  call: string
}

export interface Box {
  id: string
  title: string
  kind: "work" | "question" | "note"
  state: string
  by_word: boolean
  after: string[]
  files: string[]
  check: string
  runs: { name: string; outcome: string }[]
  files_changed: number
  warnings: string[]
  comments: string[]
  answer: string
  subagent: boolean
}

export interface Summary {
  plan: string
  title: string
  open: boolean
  finished: boolean
  from_todo: boolean
  done: number
  by_word: number
  total: number
}

export interface Plan extends Summary {
  root: string
  notice: string
  warnings: string[]
  running: string
  undelivered: number
  boxes: Box[]
  unplanned: string[]
  outside: Write[]
}

export interface Happening {
  at: number
  who: string
  box: string
  text: string
  state: string
}

/** Files can change without the suite's own files changing, so a plan is polled. */
export const LIVE = { every: 700 }

const LOOKS: Record<string, [Tone, string]> = {
  done: ["good", "✓"],
  doing: ["busy", "▸"],
  failed: ["bad", "✕"],
  stale: ["warn", "!"],
  asking: ["warn", "?"],
  paused: ["plain", "‖"],
  todo: ["plain", "○"],
}

export function look(state: string) {
  const [tone, mark] = LOOKS[state] ?? ["plain", "–"]
  return { tone, label: `${mark} ${state === "todo" ? "to do" : state}` }
}

/** What only the agent says is done does not look proven. */
export function lookOf({ state, by_word }: Box): ReturnType<typeof look> {
  return state === "done" && by_word ? { tone: "plain", label: "✓ agent's word" } : look(state)
}

export const titleOf = ({ boxes }: Plan, id: string) =>
  boxes.find((box) => box.id === id)?.title ?? id

export const isHeld = (state: string) => ["skipped", "paused", "dropped"].includes(state)

export function useSteer({ plan }: Plan) {
  const act = useAct()
  return (action: string, words: string[], terms: object = {}) =>
    act<{ box: string }>("canvas steer", { plan, action, words, ...terms })
}
