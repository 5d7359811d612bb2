import { useAct } from "../../api"
import { Button, Section, Table } from "../../kit"
import { Decision, useInbox } from "../inbox"

export interface HeldChange {
  path: string
  direction: "in" | "out"
  reason: string
}

function useItems(kind: "conflict" | "held") {
  const items = useInbox().data?.items ?? []
  return items.filter(({ feature, request }) => feature === "sync" && kind in request)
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
          // The rest explains approving and rejecting, which the buttons here do.
          title={item.summary.split(" Approve to ")[0]}
          sides={["In use", "The other version"]}
          verbs={["Take the other", "Keep the one in use"]}
        />
      ))}
    </Section>
  )
}

export function Held({ changes }: { changes: HeldChange[] }) {
  const act = useAct()
  const items = useItems("held")
  if (!changes.length) return null
  const pull = () => act("sync pull", {}, { verb: "Get it back", done: "It is back." })
  const rows = changes.map(({ path, direction, reason }) => [
    path,
    direction === "in" ? "incoming" : "outgoing",
    reason,
  ])
  return (
    <Section title="Held for you">
      {items.map((item) => (
        <Decision key={item.id} item={item} />
      ))}
      {items.length === 0 && (
        <>
          <Table label="Held changes" columns={["Path", "Way", "Why"]} rows={rows} />
          <p className="muted">The next sync offers these again.</p>
        </>
      )}
      {changes.some(({ direction }) => direction === "out") && (
        <div className="notice warn">
          <p>If this device lost that by mistake, the remote still has it.</p>
          <Button onClick={pull}>Get it back</Button>
        </div>
      )}
    </Section>
  )
}
