import { useState } from "react"
import { useCommand } from "../../api"
import { Ago, Badge, Button, Code, Entry, Facts, Form, Loaded, Tabs, Text } from "../../kit"
import { type Changes, Files } from "./Files"
import { History } from "./History"
import { type Box, isHeld, look, type Plan, useSteer } from "./plan"

interface Props {
  plan: Plan
  box: Box
}

export function BoxDetail({ plan, box }: Props) {
  const steer = useSteer(plan)
  const isWork = box.kind === "work"
  const [tab, setTab] = useState(!isWork ? "history" : box.state === "failed" ? "check" : "diff")
  const query = useCommand<Changes>(
    isWork && "canvas diff",
    { plan: plan.plan, target: box.id },
    { every: 2000 },
  )
  const { tone, label } = look(box.state)
  const tabs = [
    isWork && { name: "diff", title: "Diff", count: box.files_changed },
    isWork && { name: "check", title: "Check" },
    { name: "history", title: "History" },
    plan.open && { name: "edit", title: "Edit" },
  ].filter((offered) => offered !== false)
  const unchecked = isWork && box.state === "done" && !box.check
  return (
    <>
      <div className="row spread">
        <h3 dir="auto">{box.title}</h3>
        <Badge tone={tone}>{label}</Badge>
      </div>
      {box.warnings.length > 0 && (
        <div className="notice warn">
          <Text>{box.warnings.join("\n")}</Text>
          {plan.open && <Button onClick={() => steer("accept", [box.id])}>Accept</Button>}
        </div>
      )}
      <Facts
        of={{
          Id: <code>{box.id}</code>,
          Files: box.files.length > 0 && <code>{box.files.join(", ")}</code>,
          Check: box.check ? (
            <code>{box.check}</code>
          ) : (
            unchecked && "none, so this is the agent's word"
          ),
          After: box.after.join(", "),
          Answer: box.answer && <Text>{box.answer}</Text>,
          "You said": box.comments.length > 0 && <Text>{box.comments.join("\n")}</Text>,
        }}
      />
      {plan.open && <Steering plan={plan} box={box} />}
      <Tabs label="About this box" tabs={tabs} current={tab} onSelect={setTab}>
        {tab === "diff" && (
          <Loaded query={query}>
            {(changes) => <Files plan={plan} target={box.id} changes={changes} />}
          </Loaded>
        )}
        {tab === "check" && (
          <Loaded query={query}>{({ check }) => <LastCheck run={check} />}</Loaded>
        )}
        {tab === "history" && <History plan={plan} box={box.id} />}
        {tab === "edit" && (
          <BoxForm
            verb="Save"
            box={box}
            onSubmit={(title, terms) => steer("edit", title ? [box.id, title] : [box.id], terms)}
          />
        )}
      </Tabs>
    </>
  )
}

function Steering({ plan, box }: Props) {
  const steer = useSteer(plan)
  const place = plan.boxes.indexOf(box)
  const [before, after] = [plan.boxes[place - 1], plan.boxes[place + 1]]
  const [action, label] =
    box.kind === "question" ? ["answer", "Your answer"] : ["comment", "Comment on this box"]
  const held = isHeld(box.state)
  return (
    <>
      <Entry label={label} verb="Send" onSubmit={(text) => steer(action, [box.id, text])} />
      <div className="row">
        <Button onClick={() => steer(held ? "resume" : "pause", [box.id])}>
          {held ? "Resume" : "Pause"}
        </Button>
        {!held && <Button onClick={() => steer("skip", [box.id])}>Skip</Button>}
        <Button
          disabled={!before || box.after.includes(before.id)}
          onClick={() => steer("move", [box.id, "before", before?.id ?? ""])}
        >
          Sooner
        </Button>
        <Button
          disabled={!after || after.after.includes(box.id)}
          onClick={() => steer("move", [box.id, "after", after?.id ?? ""])}
        >
          Later
        </Button>
      </div>
    </>
  )
}

function LastCheck({ run }: { run: Changes["check"] }) {
  if (!run) return <p className="muted">No check has run.</p>
  return (
    <>
      <p>
        <Badge tone={run.code ? "bad" : "good"}>exit {run.code}</Badge> <code>{run.command}</code>{" "}
        <span className="muted">
          <Ago time={run.at} />
        </span>
      </p>
      {run.output.trim() ? <Code>{run.output}</Code> : <p className="muted">It printed nothing.</p>}
    </>
  )
}

/** Gives only what differs, since the agent can no longer change what the user has set. */
export function BoxForm(props: {
  verb: string
  box?: Box
  onSubmit(title: string, terms: object): unknown
}) {
  const { title = "", check = "", files = [], after = [] } = props.box ?? {}
  // A comma within braces is part of a glob.
  const items = (text: string) =>
    text
      .split(/,(?![^{]*\})/)
      .map((item) => item.trim())
      .filter(Boolean)
  const ifNew = <Value,>(now: Value, was: Value) => (String(now) === String(was) ? undefined : now)
  return (
    <Form
      verb={props.verb}
      fields={{
        title: { label: "Title", value: title, required: true },
        files: { label: "Files, with commas between", value: files.join(", ") },
        check: { label: "The command that proves it", value: check },
        after: { label: "After these boxes", value: after.join(", ") },
      }}
      onSubmit={(now) =>
        props.onSubmit(ifNew(now.title, title) ?? "", {
          check: ifNew(now.check, check),
          files: ifNew(items(now.files), files),
          after: ifNew(items(now.after), after),
        })
      }
    />
  )
}
