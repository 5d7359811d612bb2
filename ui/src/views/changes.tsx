// Changes to the agent's memory and skills, as checkpoints and sync report them.
import type { ReactNode } from "react"
import { Badge, counted, inOrder, type Tone } from "../kit"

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

/** The suite's own records go by kind and name, as in sync. */
const RECORD = /^plugin-data\/hermes-suite\/records\/([^/]+)\/(.+)\.record\.json$/

export function Changed({ change, path, files }: Change) {
  return (
    <span>
      <Badge tone={TONES[change.replace(/ .*/, "")]}>{change}</Badge>{" "}
      <code title={path}>{inOrder(path.replace(RECORD, "$1 $2"))}</code>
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
          <Signed sign="−" entry={entry} />
          {props.aside?.(entry)}
        </div>
      ))}
      {added.map((entry, index) => (
        <div key={`+${index}`} className="notice added">
          <Signed sign="+" entry={entry} />
        </div>
      ))}
    </>
  )
}

function Signed({ sign, entry }: { sign: string; entry: string }) {
  return (
    <p className="row single">
      <span className="unbroken">{sign}</span> <bdi className="words">{entry}</bdi>
    </p>
  )
}
