import { useAct } from "../../api"
import { Button, Section, Table } from "../../kit"
import { Decision, type Item, useInbox } from "../inbox"

export interface HeldChange {
  path: string
  direction: "in" | "out"
  reason: string
}

function useItems(...kinds: string[]) {
  const items = useInbox().data?.items ?? []
  return items.filter(
    ({ feature, request }) => feature === "sync" && kinds.some((kind) => kind in request),
  )
}

/** The rest of a summary explains approving and rejecting, which the buttons here do. */
const subject = (item: Item) => item.summary.split(" Approve to ")[0]

export function Questions() {
  const items = useItems("automatic", "forget")
  if (!items.length) return null
  return (
    <Section title="Questions for you">
      {items.map((item) => (
        <Decision key={item.id} item={item} title={subject(item)} />
      ))}
    </Section>
  )
}

export function Conflicts() {
  const items = useItems("conflict")
  if (!items.length) return null
  return (
    <Section title="Conflicts">
      {items.map((item) => (
        <Decision
          key={item.id}
          item={item}
          title={subject(item)}
          sides={["In use", "The other version"]}
          verbs={
            String(item.request.conflict).startsWith("deleted-")
              ? ["Delete it", "Keep it"]
              : ["Take the other", "Keep the one in use"]
          }
        />
      ))}
    </Section>
  )
}

export function Held({ changes }: { changes: HeldChange[] }) {
  const act = useAct()
  const items = useItems("held")
  if (!changes.length) return null
  const isLostHere = changes.some(({ direction }) => direction === "out")
  const pull = () => act("sync pull", {}, { verb: "Get it back", done: "It is back." })
  const rows = changes.map(({ path, direction, reason }) => [
    path,
    direction === "in" ? "incoming" : "outgoing",
    reason,
  ])
  return (
    <Section title="Held for you">
      {items.map((item) => (
        <Decision
          key={item.id}
          item={item}
          verbs={
            item.request.held === "deletions" && !isLostHere
              ? ["Delete here too", "Keep on every device"]
              : undefined
          }
        />
      ))}
      {items.length === 0 && (
        <>
          <Table label="Held changes" columns={["Path", "Way", "Why"]} rows={rows} />
          <p className="muted">The next sync offers these again.</p>
        </>
      )}
      {isLostHere && (
        <div className="notice warn">
          <p>If this device lost that by mistake, the remote still has it.</p>
          <Button onClick={pull}>Get it back</Button>
        </div>
      )}
    </Section>
  )
}
