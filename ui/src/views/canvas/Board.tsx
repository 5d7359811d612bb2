import { type ReactNode, useState } from "react"
import { useAct } from "../../api"
import { Badge, Button, counted, Entry, Graph, Meter, type Node, Section, Split } from "../../kit"
import { BoxDetail, BoxForm } from "./BoxDetail"
import { History, Replay } from "./History"
import { type Box, isHeld, look, lookOf, type Plan, useSteer } from "./plan"
import { Unplanned } from "./Unplanned"

// No box's id starts like these.
const [ADD, OUTSIDE, MORE] = ["#add", "#outside", "#more"]
const MOST_URGENT = 6

interface Props {
  plan: Plan
  picker: ReactNode
  /** From then on this plan stays, although another is drawn or moves. */
  onUse(): void
}

export function Board({ plan, picker, onUse }: Props) {
  const steer = useSteer(plan)
  const [open, setOpen] = useState<string>()
  const [replaying, setReplaying] = useState(false)
  const [past, setPast] = useState<Map<string, string>>()
  const box = plan.boxes.find(({ id }) => id === open)
  const urgent = plan.boxes.filter(({ state }) => ["asking", "failed", "doing"].includes(state))
  const nodes = plan.boxes.map((box) => (replaying && past ? asItWas(box, past) : box)).map(node)
  // A to-do list has an order, but no links of its own.
  const linked = plan.from_todo
    ? nodes.map((node, at) => ({
        ...node,
        after: nodes
          .slice(0, at)
          .slice(-1)
          .map(({ id }) => id),
      }))
    : nodes
  const show = (id?: string) => {
    onUse()
    setOpen(id)
  }

  const detail = box ? (
    <BoxDetail key={box.id} plan={plan} box={box} />
  ) : open === ADD ? (
    <Section title="A new box">
      <BoxForm
        verb="Add"
        plan={plan}
        onSubmit={async (title, terms) => show((await steer("add", [title], terms))?.box ?? ADD)}
      />
    </Section>
  ) : open === OUTSIDE ? (
    <Unplanned plan={plan} />
  ) : (
    <Activity plan={plan} />
  )

  return (
    <Split broad open={open} onClose={() => setOpen(undefined)} detail={detail}>
      <Heading plan={plan} picker={picker} />
      <div className="row" onFocusCapture={onUse}>
        {plan.open && (
          <Entry label="Tell the agent" verb="Send" onSubmit={(text) => steer("comment", [text])} />
        )}
      </div>
      <div className="row">
        {plan.open && <Button onClick={() => show(ADD)}>Add a box</Button>}
        <Button onClick={() => setReplaying(!replaying)}>{replaying ? "Live" : "Replay"}</Button>
        <Button onClick={() => show(MORE)}>Activity</Button>
      </div>
      {plan.outside.length > 0 && (
        <div className={`notice ${plan.unplanned.length && !plan.from_todo ? "warn" : "plain"}`}>
          <p>{counted(plan.outside.length, "file")} changed outside every box</p>
          <Button onClick={() => show(OUTSIDE)}>Review</Button>
        </div>
      )}
      {/* In a plan that is too long to see whole, the way to what needs attention. */}
      {plan.boxes.length > 12 && urgent.length > 0 && (
        <div className="row">
          {urgent.slice(0, MOST_URGENT).map(({ id, title, state }) => (
            <button key={id} type="button" className="chip" onClick={() => show(id)}>
              <Badge tone={look(state).tone}>{`${look(state).label}: ${title}`}</Badge>
            </button>
          ))}
        </div>
      )}
      {replaying && <Replay plan={plan} onChange={setPast} />}
      <Graph label="Boxes" nodes={linked} current={open} onOpen={show} />
    </Split>
  )
}

function Heading({ plan, picker }: { plan: Plan; picker: ReactNode }) {
  const count = (state: string) =>
    plan.boxes.filter((box) => box.state === state && !box.by_word).length
  const progress = `${plan.done} of ${plan.total} done`
  const parts = ["done", "doing", "stale", "failed"].map(
    (state) => [look(state).tone, count(state)] as const,
  )
  const waiting =
    plan.undelivered > 0 && `The agent has yet to hear ${counted(plan.undelivered, "note")}`
  const live = plan.finished ? "Finished" : plan.running && `Running ${plan.running}`
  const now = plan.open ? live || waiting : "Closed"
  return (
    <Section named title={plan.from_todo ? "The agent's to-do list" : plan.title} aside={picker}>
      <Meter label={progress} of={plan.total} parts={parts} />
      <p className="clipped">
        <b>{progress}</b> {now && <span className="muted">· {now}</span>}
      </p>
      {plan.by_word > 0 && <p className="muted">And {plan.by_word} more by the agent's word</p>}
      {plan.notice && <p className="notice warn">{plan.notice}</p>}
      {plan.warnings.map((warning) => (
        <p key={warning} className="notice bad">
          {warning}
        </p>
      ))}
    </Section>
  )
}

function Activity({ plan }: { plan: Plan }) {
  const act = useAct()
  const given = { plan: plan.plan }
  const save = (suffix: string) =>
    act("canvas export", given, { download: `${plan.plan}.${suffix}` })
  return (
    <Section title="Activity">
      <p className="muted">
        In <code>{plan.root}</code>
      </p>
      <div className="row">
        <Button onClick={() => save("md")}>↓ Markdown</Button>
        <Button onClick={() => save("mmd")}>↓ Mermaid</Button>
        {plan.open && <CloseButton onClose={() => act("canvas close", given)} />}
      </div>
      <History plan={plan} />
    </Section>
  )
}

/** The command does not ask, and a closed plan cannot be opened again. */
function CloseButton({ onClose }: { onClose(): unknown }) {
  const [asked, setAsked] = useState(false)
  return (
    <>
      <Button onClick={() => setAsked(!asked)}>{asked ? "Keep it open" : "Close plan"}</Button>
      {asked && (
        <Button primary onClick={onClose}>
          Close it for good
        </Button>
      )}
    </>
  )
}

function asItWas(box: Box, past: Map<string, string>): Box {
  return {
    ...box,
    state: past.get(box.id) ?? "todo",
    files_changed: 0,
    warnings: [],
    subagent: false,
  }
}

function node(box: Box): Node {
  const { id, after, title, state, kind, files_changed, warnings, subagent } = box
  const { tone, label } = lookOf(box)
  const notes = [
    label,
    warnings.length && "⚠",
    subagent && "subagent",
    files_changed && counted(files_changed, "file"),
  ]
  return {
    id,
    after,
    title,
    tone,
    note: notes.filter(Boolean).join(" · "),
    dashed: isHeld(state) || kind === "note",
  }
}
