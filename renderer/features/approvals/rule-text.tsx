import type { ReactNode } from 'react'
import { describeRule, type Rule } from '#api/approvals'
import { fromHost } from '../../language/translate.ts'

export function RuleText({ rule }: { rule: Rule }): ReactNode {
  const { subject, isCommand, may } = describeRule(rule)
  return (
    <span>
      {isCommand ? <code className="rule-command">{subject}</code> : fromHost(subject)} {fromHost(may)}
    </span>
  )
}
