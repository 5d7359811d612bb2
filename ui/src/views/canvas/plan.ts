import { useAct } from "../../api"
import type { Tone } from "../../kit"

export interface Write {
  path: string
  change: string
  by: "agent" | "user" | "background"
  call: string
}

export interface Box {
  id: string
  title: string
  kind: "work" | "question" | "note"
  state: string
  after: string[]
  files: string[]
  check: string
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
  done: number
  total: number
}

export interface Plan extends Summary {
  root: string
  notice: string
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

export const isHeld = (state: string) => ["skipped", "paused", "dropped"].includes(state)

export function useSteer({ plan }: Plan) {
  const act = useAct()
  return (action: string, words: string[], terms: object = {}) =>
    act<{ box: string }>("canvas steer", { plan, action, words, ...terms })
}
