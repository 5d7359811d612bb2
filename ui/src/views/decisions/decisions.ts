// What `decisions report` and `decisions log` return.

export interface Counts {
  decisions: number
  acts: number
  tokens: number
  compared: number
  followed: number
}

export interface Use {
  use: string
  purpose: string
  mode: "off" | "shadow" | "live"
  shadow: Counts
  live: Counts
}

export interface Report {
  days: number
  uses: Use[]
  backend: string
  private: boolean
  sent: { requests: number; today: number; daily_budget: number }
  cheap_models: string[]
  model_ready: boolean
}

export interface Logged {
  at: number
  use: string
  mode: string
  source: string
  outcome: string
  why: string
  message: string
}
