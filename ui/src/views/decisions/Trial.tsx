import { useState } from "react"
import { useAct } from "../../api"
import { Entry, Facts, Section, Text } from "../../kit"

/** What routing, skills and screening make of one text. */
export function Trial() {
  const act = useAct()
  const [found, setFound] = useState<Record<string, string>>()
  const quiet = { quiet: true }

  async function judge(text: string) {
    const orders = { kind: "screen", question: "", text }
    const [route, fit, screen] = await Promise.all([
      act<{ model: string; why: string; mode: string }>("decisions route", { text }, quiet),
      act<{ skills: string[] }>("decisions skill", { text }, quiet),
      act<{ passages: { flagged: boolean; why: string }[] }>("decisions ask", orders, quiet),
    ])
    const passage = screen?.passages[0]
    if (!route || !fit || !passage) return
    setFound({
      Text: text,
      [route.mode === "live" ? "Model" : "Model, if routing were live"]:
        `${route.model || "The default"}: ${route.why}`,
      Skills: fit.skills.join(", ") || "None fits",
      "Orders the AI": passage.flagged ? `Yes: ${passage.why}` : "No",
    })
    return true
  }

  const facts = Object.entries(found ?? {}).map(([name, said]) => [
    name,
    <Text key={name}>{said}</Text>,
  ])
  return (
    <Section title="Try it">
      <Entry label="A request or a passage" verb="Judge" onSubmit={judge} />
      {found && <Facts of={Object.fromEntries(facts)} />}
    </Section>
  )
}
