import type { ReactNode } from 'react'
import { describeRule, type Rule } from '#api/approvals'

export function RuleText({ rule }: { rule: Rule }): ReactNode {
  const { subject, isCommand, may } = describeRule(rule)
  return (
    <span>
      {isCommand ? <code className="rule-command">{subject}</code> : subject} {may}
    </span>
  )
}
