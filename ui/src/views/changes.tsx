// Changes to the agent's memory and skills, as checkpoints and sync report them.
import type { ReactNode } from "react"
import { Badge, counted, type Tone } from "../kit"

export interface Change {
  path: string
  change: string
  /** For a skill that came or went whole. */
  files?: number
  /** Memory entries. */
  removed?: string[]
  added?: string[]
}

const TONES: Record<string, Tone> = {
  added: "good",
  appeared: "good",
  deleted: "bad",
  disappeared: "bad",
}

export function Changed({ change, path, files }: Change) {
  return (
    <span>
      <Badge tone={TONES[change.replace(/ .*/, "")]}>{change}</Badge> <code>{path}</code>
      {files ? <span className="muted"> ({counted(files, "file")})</span> : null}
    </span>
  )
}

/** A memory's entries that went and came. `aside` goes beside each that went. */
export function Entries(props: { of: Change; aside?(entry: string): ReactNode }) {
  const { removed = [], added = [] } = props.of
  return (
    <>
      {removed.map((entry, index) => (
        <div key={`-${index}`} className="notice removed">
          <p className="words">− {entry}</p>
          {props.aside?.(entry)}
        </div>
      ))}
      {added.map((entry, index) => (
        <div key={`+${index}`} className="notice added">
          <p className="words">+ {entry}</p>
        </div>
      ))}
    </>
  )
}
