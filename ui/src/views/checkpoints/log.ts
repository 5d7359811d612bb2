import { sentence } from "../../kit"
import type { Change } from "../changes"

export interface Logged {
  id: string
  /** The checkpoint from just before the change. */
  before: string
  time: number
  cause: string
  conversation: string
  label: string
  pinned: boolean
  changes: Change[]
}

export function who({ cause }: Logged) {
  if (cause.startsWith("tool ")) return `The agent, with its ${cause.slice(5)} tool`
  if (cause.startsWith("restore ")) return "You, with a restore"
  return cause === "undo" ? "You, with an undo" : sentence(cause)
}
