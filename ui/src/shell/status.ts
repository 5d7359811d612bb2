import { useCommand } from "../api"

export interface Feature {
  name: string
  on: boolean
  summary: string
  ok?: boolean
  detail?: string
}

export interface NoticeAction {
  label: string
  command: string
  arguments: Record<string, string | boolean | string[]>
}

export interface Status {
  version: string
  profile: string
  features: Feature[]
  inbox: number
  notices: string[]
  /** The button for a notice, by its text. */
  notice_actions: Record<string, NoticeAction | undefined>
}

export const useStatus = () => useCommand<Status>("status", { brief: true })
