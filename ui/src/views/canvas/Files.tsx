import { useAct } from "../../api"
import { Button, Diff } from "../../kit"
import { Changed } from "../changes"
import type { Author, Plan, Write } from "./plan"

interface Hunk {
  by: Author
  boxes: string[]
  diff: string
}

export interface Changes {
  files: (Write & { hunks: Hunk[]; note: string })[]
  files_changed: number
  check: { command: string; code: number; output: string; at: number; outcome?: string } | null
  undoable: boolean
  undoable_with_all: boolean
}

const BY: Record<Author, string> = {
  agent: "By the agent",
  user: "By you",
  background: "Author unknown: a background process, or you",
  unknown: "Author unknown: the agent's command, or you",
  several: "By several authors",
}

/** The changes of a box or of one file, and the way back. */
export function Files({ plan, target, changes }: { plan: Plan; target: string; changes: Changes }) {
  const act = useAct()
  const { files, files_changed, undoable, undoable_with_all } = changes
  if (!files.length) return <p className="muted">No file has changed.</p>
  const undo = (all: boolean) =>
    act("canvas undo", { plan: plan.plan, target, all }, { verb: "Undo" })
  return (
    <>
      {files.map(({ path, change, by, hunks, note }) => (
        <div key={path} className="stack close">
          <Changed path={path} change={change} />
          {hunks.length === 0 && <p className="muted small">{BY[by]}</p>}
          {byAuthor(plan, target, hunks).map(({ author, diff }, index) => (
            <div key={index} className="stack close">
              <p className="muted small">{author}</p>
              <Diff patch={diff} />
            </div>
          ))}
          {note && <p className="muted small">{note}</p>}
        </div>
      ))}
      {files_changed > files.length && (
        <p className="muted">And {files_changed - files.length} more.</p>
      )}
      <div className="row">
        {undoable && <Button onClick={() => undo(false)}>Undo the agent's changes</Button>}
        {undoable_with_all && (
          <Button onClick={() => undo(true)}>Undo, with the uncertain ones</Button>
        )}
      </div>
    </>
  )
}

/** Joins neighbouring hunks of one author. A box is named only if it is not just the open one. */
function byAuthor(plan: Plan, target: string, hunks: Hunk[]) {
  const parts: { author: string; diff: string }[] = []
  for (const { by, boxes, diff } of hunks) {
    const titles = plan.boxes
      .filter(({ id }) => boxes.includes(id))
      .map(({ title }) => `“${title}”`)
    const purpose = titles.length ? `, for ${titles.join(" or ")}` : ", after the plan"
    const named = by === "agent" && boxes.some((id) => id !== target)
    const author = BY[by] + (named ? purpose : "")
    const last = parts.at(-1)
    if (last?.author === author) last.diff += `\n${diff}`
    else parts.push({ author, diff })
  }
  return parts
}
