import { useCommand } from "../../api"
import type { ChartValue } from "../../kit"

export interface Goal {
  id: string
  text: string
  share: number
}

export interface Message {
  id: string
  at: number
  text: string
  label: string
  source: string
  theme: string
  sorted_as: string
}

export interface Schedule {
  when: string
  deliver: string
  paused: boolean
  failure: string | null
}

export interface Standing {
  goals: Goal[]
  now: Message | null
  snoozed_until: number | null
  nudges: number
  schedule: Schedule | null
  model: { on: boolean; failing: boolean; tokens_today: number; daily_tokens: number }
}

export interface Item {
  id: string
  at: number
  text: string
  state: "needs_you" | "parked" | "done" | "dropped"
  note: string
}

interface Share {
  messages: number
  actual: number
}

export interface Report {
  week: string
  messages: number
  on_goal: number
  goals: (Share & { id: string; text: string; planned: number })[]
  earlier: Share
  detour: Share
  unsorted: Share
  chart: ChartValue
}

export const useStanding = () => useCommand<Standing>("focus status")
export const useReport = (back = 0) => useCommand<Report>("focus report", { back }, { keep: true })
