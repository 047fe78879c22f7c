import { Clapperboard } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { useOptionalSession } from '../../app/session.tsx'
import { Callout } from '../../ui/callout.tsx'
import { openSample, Welcome } from './welcome.tsx'

function ScriptNotice(): ReactNode {
  if (useOptionalSession()?.model?.provider !== 'sample') return null
  return (
    <Callout icon={Clapperboard} tone="accent" title="A script stands in for the model">
      Its replies are fixed. The loop, the tools and the sandbox are real.
    </Callout>
  )
}

export default {
  order: 10,
  home: [Welcome],
  aboveComposer: [ScriptNotice],
  commands: [{ title: 'Open the sample project', run: openSample }],
} satisfies Feature
