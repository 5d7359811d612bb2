import type { Tone } from "../../kit"

export interface Habit {
  id: string
  statement: string
  project: string
  scope: string
  state: "proposed" | "active" | "weakened" | "removed" | "declined"
  strength: number
  applied: number
  followed: number
  broken: number
  caught: number
  repeated: number
  stops: string[]
  is_allowed_once: boolean
}

export const TONES: Record<Habit["state"], Tone> = {
  proposed: "busy",
  active: "good",
  weakened: "warn",
  removed: "plain",
  declined: "plain",
}

export const percent = (share: number) => `${Math.round(share * 100)}%`

export const followedIn = ({ followed, broken }: Habit) =>
  followed + broken > 0 && `${followed} of ${followed + broken} checked`
