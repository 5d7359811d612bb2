// Decisions that wait for the owner, on Home and in the view that they belong to.
import type { ReactNode } from "react"
import { useAct, useCommand } from "../api"
import { Button, Card, Loaded, Preview } from "../kit"

export interface Item {
  id: string
  feature: string
  summary: string
  request: Record<string, unknown>
}

export const useInbox = () => useCommand<{ items: Item[] }>("inbox")

interface Props {
  item: Item
  title?: string
  aside?: ReactNode
  /** What approving and rejecting mean here. */
  verbs?: [string, string]
  sides?: [string, string]
  /** Something better to look at than the preview, which is then one press away. */
  children?: ReactNode
}

export function Decision({ item, title = item.summary, aside, verbs, sides, children }: Props) {
  const act = useAct()
  const given = { item: item.id }
  // Once, so that it cannot change between the reading and the press.
  const query = useCommand("approve", given, { once: true })
  const [approve, reject] = verbs ?? ["Approve", "Reject"]
  const confirm = query.data?.digest
  const preview = (
    <Loaded query={query}>
      {({ preview = "" }) => (
        <Preview text={preview.replace(item.summary, "").replace(/^\n/, "")} sides={sides} />
      )}
    </Loaded>
  )
  return (
    <Card title={title} aside={aside}>
      {children}
      {children && !query.error ? (
        <details>
          <summary>In full</summary>
          {preview}
        </details>
      ) : (
        preview
      )}
      <div className="row">
        <Button
          primary
          disabled={!confirm}
          onClick={async () =>
            (await act("approve", given, { confirm, verb: approve })) || query.reload()
          }
        >
          {approve}
        </Button>
        <Button onClick={() => act("reject", given, { done: verbs ? "Settled." : "Rejected." })}>
          {reject}
        </Button>
      </div>
    </Card>
  )
}
