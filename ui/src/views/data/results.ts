import type { Time } from "../../kit"

export interface Caveats {
  warnings?: { text: string }[]
  cut?: string
  assumes?: string[]
  notes?: string[]
}

export interface Finding {
  receipt: string
  title?: string
  columns: string[]
  rows: unknown[][]
}

/** Its first finding, with the others and what it says of them all. */
export interface Analysis extends Finding, Caveats {
  summary: string
  findings: Finding[]
}

export interface Summary {
  receipt: string
  title?: string
  time: Time
  sql: string
  sources: string[]
}

export interface Opened {
  /** What commands know it by. */
  id: string
  name: string
  path: string
  part: string | null
  options: object
  health?: number
  rows?: number
  /** Of its last profile. */
  receipt?: string
}

export interface Catalog {
  tables: Opened[]
  metrics: { id: string; name: string; expression: string; file: string }[]
  notes: { id: string; column: string; text: string; file: string }[]
  merges: { id: string; path: string; column: string; spellings: Record<string, string> }[]
}

export const isQuery = (receipt: string) => receipt.startsWith("q")

/** As its first receipt keeps it. */
export interface Profile extends Finding, Caveats {
  time: Time
  summary: string
  /** The receipts of the others. */
  findings?: string[]
  details: {
    health: number
    duplicates: number
    roles: Partial<Record<"measure" | "key" | "time" | "group" | "label", string[]>>
  }
}

export interface Bench {
  table: Opened
  profile: Profile
}
