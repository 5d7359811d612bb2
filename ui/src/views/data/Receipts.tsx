import { useState } from "react"
import { useCommand } from "../../api"
import { Ago, Badge, Button, baseName, counted, Empty, Entry, List, Loaded, Split } from "../../kit"
import { Receipt } from "./Receipt"
import type { Summary } from "./results"

const PAGE = 30

export function Receipts() {
  // The receipt that each page after the first follows.
  const [pages, setPages] = useState<string[]>([])
  const [open, setOpen] = useState<string>()
  const query = useCommand<{ receipts: (Summary & { warning_count?: number })[]; total: number }>(
    "data receipts",
    { last: PAGE, before: pages.at(-1) },
    { keep: true },
  )
  const { receipts = [], total = 0 } = query.data ?? {}
  // The first stays on show although a rerun adds a newer one.
  const [first, setFirst] = useState<string>()
  if (!first && receipts[0]) setFirst(receipts[0].receipt)
  const shown = open ?? first
  return (
    <Loaded query={query}>
      {() =>
        total && shown ? (
          <Split
            open={open}
            onClose={() => setOpen(undefined)}
            detail={<Receipt key={shown} id={shown} />}
          >
            <Entry
              search
              label="A receipt, such as q1"
              verb="Open"
              onSubmit={(id) => setOpen(id.toLowerCase() || undefined)}
            />
            <List
              label="Receipts"
              items={receipts}
              id={({ receipt }) => receipt}
              current={shown}
              onOpen={setOpen}
            >
              {({ receipt, title, sql, time, source, sources, warning_count }) => (
                <>
                  <span className="row spread">
                    <span>
                      <b>{receipt}</b> {source ?? sources.map(baseName).join(", ")}{" "}
                      {warning_count ? (
                        <Badge tone="warn">{counted(warning_count, "warning")}</Badge>
                      ) : null}
                    </span>
                    <span className="muted small">
                      <Ago time={time} />
                    </span>
                  </span>
                  {title ? (
                    <span className="clipped muted">{title}</span>
                  ) : (
                    <code className="clipped muted">{sql}</code>
                  )}
                </>
              )}
            </List>
            <div className="row">
              <Button disabled={!pages.length} onClick={() => setPages(pages.slice(0, -1))}>
                Newer
              </Button>
              <Button
                disabled={(pages.length + 1) * PAGE >= total}
                onClick={() => setPages([...pages, receipts.at(-1)?.receipt ?? ""])}
              >
                Older
              </Button>
              <span className="muted">{counted(total, "receipt")}</span>
            </div>
          </Split>
        ) : (
          <Empty title="No receipts yet">
            <p>Every query and analysis leaves one, with its SQL and its result.</p>
          </Empty>
        )
      }
    </Loaded>
  )
}
