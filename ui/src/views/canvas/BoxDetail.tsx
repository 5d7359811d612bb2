import { useState } from "react"
import { useCommand } from "../../api"
import { Ago, Badge, Button, Code, Entry, Facts, Form, Loaded, Tabs, Text } from "../../kit"
import { type Changes, Files } from "./Files"
import { History } from "./History"
import { type Box, isHeld, lookOf, type Plan, titleOf, useSteer } from "./plan"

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
  const { tone, label } = lookOf(box)
  const tabs = [
    isWork && { name: "diff", title: "Diff", count: box.files_changed },
    isWork && { name: "check", title: "Check" },
    { name: "history", title: "History" },
    plan.open && { name: "edit", title: "Edit" },
  ].filter((offered) => offered !== false)
  const [saves, setSaves] = useState(0)
  const ran = box.runs.map(({ name, outcome }) =>
    outcome === "unknown" ? name : `${name}: ${outcome}`,
  )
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
            box.by_word && "none, so this is the agent's word"
          ),
          Ran: ran.length > 0 && <Text>{ran.join("\n")}</Text>,
          After: box.after.map((id) => titleOf(plan, id)).join(", "),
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
            key={saves}
            verb="Save"
            plan={plan}
            box={box}
            onSubmit={async (title, terms) => {
              if (await steer("edit", title ? [box.id, title] : [box.id], terms))
                setSaves(saves + 1)
            }}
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
  const outcome = run.outcome ?? (run.code ? "failed" : "passed")
  const tone = outcome === "passed" ? "good" : outcome === "failed" ? "bad" : "warn"
  return (
    <>
      <p>
        <Badge tone={tone}>{outcome === "unknown" ? "proves nothing" : outcome}</Badge>{" "}
        <code>{run.command}</code>{" "}
        <span className="muted">
          <Ago time={run.at} />
        </span>
      </p>
      {run.output.trim() ? (
        <Code fromEnd>{run.output}</Code>
      ) : (
        <p className="muted">It printed nothing.</p>
      )}
    </>
  )
}

/** Gives only what differs, since the agent can no longer change what the user has set. */
export function BoxForm(props: {
  verb: string
  plan: Plan
  box?: Box
  onSubmit(title: string, terms: object): unknown
}) {
  // As the form opened: what the agent changes meanwhile is no edit of the user's.
  const [{ title = "", check = "", files = [], after = [] }] = useState<Partial<Box>>(
    props.box ?? {},
  )
  const [chosen, setChosen] = useState(after)
  const others = props.plan.boxes.filter(({ id }) => id !== props.box?.id)
  const toggle = (id: string) =>
    setChosen(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id])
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
      }}
      onSubmit={(now) =>
        props.onSubmit(ifNew(now.title, title) ?? "", {
          check: ifNew(now.check, check),
          files: ifNew(items(now.files), files),
          after: ifNew(chosen, after),
        })
      }
    >
      {others.length > 0 && !props.plan.from_todo && (
        <details className="long" open={others.length < 8}>
          <summary className="muted small">After these boxes</summary>
          {others.map(({ id, title }) => (
            <p key={id}>
              <label>
                <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />{" "}
                {title}
              </label>
            </p>
          ))}
        </details>
      )}
    </Form>
  )
}
