import { useAct } from "../../api"
import { Button, Diff } from "../../kit"
import { Changed } from "../changes"
import type { Plan, Write } from "./plan"

export interface Changes {
  files: (Write & { diff: string; note: string })[]
  files_changed: number
  check: { command: string; code: number; output: string; at: number } | null
}

const WHO = { agent: "the agent", user: "you", background: "a background process, or you" }

/** The changes of a box or of one file, and the way back. */
export function Files({ plan, target, changes }: { plan: Plan; target: string; changes: Changes }) {
  const act = useAct()
  const { files, files_changed } = changes
  if (!files.length) return <p className="muted">No file has changed.</p>
  const undo = () => act("canvas undo", { plan: plan.plan, target }, { verb: "Put back" })
  return (
    <>
      {files.map(({ path, change, by, call, diff, note }) => (
        <div key={path} className="stack close">
          <Changed path={path} change={change} />
          <p className="muted small">
            By {WHO[by]}
            {call && (
              <>
                , with <code>{call}</code>
              </>
            )}
          </p>
          {diff && <Diff patch={diff} />}
          {note && <p className="muted small">{note}</p>}
        </div>
      ))}
      {files_changed > files.length && (
        <p className="muted">And {files_changed - files.length} more.</p>
      )}
      {plan.open && (
        <div className="row">
          <Button onClick={undo}>Undo these changes</Button>
        </div>
      )}
    </>
  )
}
