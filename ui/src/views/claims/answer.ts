import type { Time } from "../../kit"

export const VERDICTS = {
  flagged: ["bad", "flagged"],
  unchecked: ["plain", "not checked"],
  confirmed: ["good", "confirmed"],
} as const

export interface Claim {
  text: string
  start: number
  end: number
  verdict: keyof typeof VERDICTS
  reason: string
  call?: { tool: string; request: string; output: string }
}

export interface Answer {
  id: number
  time: Time
  model: string
  question: string
  text: string
  claims: Claim[]
  sent_back: boolean
}

export const flaggedIn = ({ claims }: Answer) => claims.filter((c) => c.verdict === "flagged")
