import { useCommand } from "../api"

export interface Feature {
  name: string
  on: boolean
  summary: string
  ok?: boolean
  detail?: string
}

export interface Status {
  version: string
  profile: string
  features: Feature[]
  inbox: number
  notices: string[]
}

export const useStatus = () => useCommand<Status>("status", { brief: true })
