import type { ChartValue, Tone } from "../../kit"

export interface Summary {
  id: string
  title: string
  source: string
  at: number
  state: "running" | "done" | "cancelled" | "stopped" | "damaged"
  reason: string
  stage: string
  doing: string
}

export interface Round {
  verdict: string | null
  reason: string
  notes: string
  notes_by: string
  criterion: string
  design: Record<"setup" | "premises" | "measurement" | "positive" | "negative", string> | null
  worst: { tried: number; input: string } | null
  attempts: { generate: string; measure: string; verdict: string | null; reason: string | null }[]
  controls: { name: string; values: number[]; right: number; ok: boolean }[]
  plot: ChartValue | null
}

export interface Claim extends Round {
  id: string
  quote: string
  page: number
  tested: string
  state: "waiting" | "testing" | "done" | "skipped" | "not run"
  trust: string | null
  flags: { name: string; text: string; serious: boolean }[]
  before: Round[]
}

export interface Statistic {
  text: string
  page: number
  verdict: string
  computed: string
  changes_conclusion: boolean
  last_digit?: boolean
  repaired: string
  pages?: number[]
}

export interface Audit extends Summary {
  stages: string[]
  claims: Claim[]
  findings: { id: string; page: number; text: string }[]
  statistics: {
    summary: string
    results: Statistic[]
    unchecked: { text: string; page: number; reason: string }[]
  }
  spent: { calls: number; tokens: number }
  trace: { n: number; at: number; claim: string | null; text: string }[]
  caveat: string
}

const TONES: Record<string, Tone> = {
  supported: "good",
  falsified: "bad",
  inconclusive: "warn",
  testing: "busy",
}

export function standing({ verdict, state }: Pick<Claim, "verdict" | "state">) {
  const word = verdict ?? state
  return { word, tone: TONES[word] ?? "plain" }
}

export function fullVerdict(claim: Claim) {
  const { word } = standing(claim)
  if (!claim.trust) return word
  if (!claim.worst) return `${word} in simulation`
  if (word === "falsified") return "falsified by a counterexample"
  return `${word} in ${claim.worst.tried.toLocaleString("en")} cases`
}
