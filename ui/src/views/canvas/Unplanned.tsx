import { useState } from "react"
import { useCommand } from "../../api"
import { Button, Choice, Loaded, Section } from "../../kit"
import { type Changes, Files } from "./Files"
import { type Plan, useSteer } from "./plan"

/** One file at a time, of those that belong to no box. */
export function Unplanned({ plan }: { plan: Plan }) {
  const steer = useSteer(plan)
  const [chosen, setChosen] = useState("")
  const [owner, setOwner] = useState("")
  const boxes = plan.boxes.filter(({ kind }) => kind === "work")
  const box = (boxes.find(({ id }) => id === owner) ?? boxes[0])?.id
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
      {path && box && plan.open && (
        <div className="row">
          <span className="muted">Or make it part of</span>
          <Choice
            label="Box"
            value={box}
            options={boxes.map(({ id, title }) => [id, title])}
            onChange={setOwner}
          />
          <Button onClick={() => steer("adopt", [box, path])}>Adopt</Button>
        </div>
      )}
    </Section>
  )
}
