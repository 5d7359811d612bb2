import { useAct, useCommand } from "../../api"
import { Ago, Badge, Button, Section, sentence } from "../../kit"

interface Job {
  id: number
  feature: string
  name: string
  state: string
  detail: string
  at: number
}

const isRunning = ({ state }: Job) => state === "starting" || state === "running"

/** Work under way, and work whose last run went wrong. */
export function Jobs() {
  const act = useAct()
  const all = useCommand<{ jobs: Job[] }>("jobs").data?.jobs ?? []
  const isLast = (job: Job) =>
    job === all.find((j) => j.feature === job.feature && j.name === job.name)
  const jobs = all.filter(
    (job) => isRunning(job) || (["failed", "crashed"].includes(job.state) && isLast(job)),
  )
  if (!jobs.length) return null
  return (
    <Section title="In the background">
      {jobs.map((job) => (
        <div key={job.id} className={`notice ${isRunning(job) ? "busy" : "bad"}`}>
          <p>
            <b>{sentence(`${job.feature} ${job.name}`)}</b>, started <Ago time={job.at} />
            {job.detail && `: ${job.detail}`}
          </p>
          {isRunning(job) ? (
            <Button onClick={() => act("jobs", { cancel: job.id })}>Cancel</Button>
          ) : (
            <Badge>{job.state}</Badge>
          )}
        </div>
      ))}
    </Section>
  )
}
