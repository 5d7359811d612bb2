import { useState } from "react"
import { Text } from "../../kit"
import { Receipt, Remarks, Report } from "./Receipt"
import type { Analysis, Finding } from "./results"

/** An analysis in words, and then each of its tables. `open` tells which need no press. */
export function Findings({ of, open }: { of: Analysis; open(at: number): boolean }) {
  return (
    <>
      <Text>{of.summary}</Text>
      <Remarks {...of} />
      <div className="row">
        <Report receipt={of.receipt} />
      </div>
      {[of, ...of.findings].map(
        (finding, at) =>
          finding.rows.length > 0 && <Folded key={finding.receipt} {...finding} open={open(at)} />,
      )}
    </>
  )
}

function Folded({ receipt, title, open: atFirst }: Finding & { open: boolean }) {
  const [open, setOpen] = useState(atFirst)
  return (
    <details
      open={open}
      onToggle={(event) =>
        event.target === event.currentTarget && setOpen(event.currentTarget.open)
      }
    >
      <summary>{title}</summary>
      {open && <Receipt id={receipt} warned />}
    </details>
  )
}
