import { useState } from "react"
import { useCommand } from "../../api"
import { Choice, Form, Loaded, Section } from "../../kit"
import { type Changes, Files } from "./Files"
import { type Plan, useSteer } from "./plan"

/** One file at a time, of those that belong to no box. */
export function Unplanned({ plan }: { plan: Plan }) {
  const steer = useSteer(plan)
  const [chosen, setChosen] = useState("")
  const paths = plan.outside.map(({ path }) => path)
  const path = paths.includes(chosen) ? chosen : (plan.unplanned[0] ?? paths[0])
  const query = useCommand<Changes>(
    path && "canvas diff",
    { plan: plan.plan, target: path },
    { every: 2000 },
  )
  return (
    <Section title="Outside every box">
      {!path && <p className="muted">Every change now belongs to a box.</p>}
      {path && paths.length > 1 && (
        <Choice
          label="File"
          value={path}
          options={paths.map((path) => [path, path])}
          onChange={setChosen}
        />
      )}
      {path && (
        <Loaded query={query}>
          {(changes) => <Files plan={plan} target={path} changes={changes} />}
        </Loaded>
      )}
      {path && plan.open && (
        <Form
          verb="Adopt"
          fields={{
            box: { label: "Or make it part of a box", options: plan.boxes.map(({ id }) => id) },
          }}
          onSubmit={({ box }) => steer("adopt", [box, path])}
        />
      )}
    </Section>
  )
}
