import { sentence } from "../../kit"
import type { Change } from "../changes"

export interface Logged {
  id: string
  /** The checkpoint from just before the change. */
  before: string
  time: number
  cause: string
  conversation: string
  /** The conversation's, if it has one. */
  title: string
  label: string
  /** Whether the way back from this change is kept for good. */
  before_pinned: boolean
  changes: Change[]
}

const CAUSES: Record<string, string> = {
  undo: "You, with an undo",
  sync: "Another device, through sync",
}

export function who({ cause }: Logged) {
  if (cause.startsWith("tool "))
    return `The agent, with its ${cause.slice(5).replace(/_+/g, " ")} tool`
  if (cause.startsWith("restore ")) return "You, with a restore"
  return CAUSES[cause] ?? sentence(cause)
}
