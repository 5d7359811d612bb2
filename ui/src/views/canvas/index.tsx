import { useState } from "react"
import { useCommand } from "../../api"
import { Choice, Empty, Loaded } from "../../kit"
import type { View } from "../view"
import { Board } from "./Board"
import { LIVE, type Plan, type Summary } from "./plan"

const usePlans = () => useCommand<{ plans: Summary[] }>("canvas list")

function Canvas() {
  const [chosen, setChosen] = useState("")
  const list = usePlans()
  const plans = list.data?.plans ?? []
  const id = (plans.find(({ plan }) => plan === chosen) ?? plans[0])?.plan
  const query = useCommand<Plan>(id && "canvas show", { plan: id }, LIVE)
  const options = plans.map(
    ({ plan, title, open }) => [plan, open ? title : `${title} (closed)`] as const,
  )
  if (!id)
    return (
      <Loaded query={list}>
        {() => (
          <Empty title="No plan yet">
            <p>
              The agent's to-do list appears here by itself, or you can ask it for a plan. Each step
              then shows what was really written, and whether its checks passed.
            </p>
          </Empty>
        )}
      </Loaded>
    )
  return (
    <Loaded query={query}>
      {(plan) => (
        <Board
          key={plan.plan}
          plan={plan}
          onUse={() => setChosen(plan.plan)}
          picker={
            plans.length > 1 && (
              <Choice label="Plan" value={id} options={options} onChange={setChosen} />
            )
          }
        />
      )}
    </Loaded>
  )
}

function Glance() {
  const plan = usePlans().data?.plans[0]
  return (
    plan?.open &&
    !plan.finished && <span title={plan.title}>{`plan ${plan.done}/${plan.total}`}</span>
  )
}

export const canvas: View = { name: "canvas", title: "Canvas", Body: Canvas, Glance }
