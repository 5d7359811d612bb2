import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Ago, Button, Choice, Section, Text } from "../../kit"
import type { Goal, Message } from "./standing"

export function Messages({ goals }: { goals: Goal[] }) {
  const [last, setLast] = useState(12)
  const query = useCommand<{ messages: Message[] }>("focus log", { last }, { keep: true })
  const messages = query.data?.messages
  if (!messages?.length) return null
  return (
    <Section title="Latest messages">
      <p className="muted">Correct one, and messages like it will follow.</p>
      <ul className="cards">
        {messages.map((message) => (
          <Sorted key={message.id} goals={goals} {...message} />
        ))}
      </ul>
      {messages.length === last && (
        <div className="row">
          <Button onClick={() => setLast(last * 3)}>Show earlier ones</Button>
        </div>
      )}
    </Section>
  )
}

function Sorted({ goals, id, at, text, label, source, sorted_as }: Message & { goals: Goal[] }) {
  const act = useAct()
  const names = new Map(goals.map((goal) => [goal.id, goal.text]))
  names.set("detour", "Detour").set("neutral", "Neither")
  if (!names.has(label)) names.set(label, sorted_as)
  return (
    <li className="card stack close">
      <Text>{text}</Text>
      <span className="muted small">
        <Ago time={at} />
        {source && `, by ${source}`}
      </span>
      <Choice
        label={`Sort ${id} as`}
        value={label}
        options={[...names]}
        onChange={(label) => act("focus fix", { label, message: id })}
      />
    </li>
  )
}
