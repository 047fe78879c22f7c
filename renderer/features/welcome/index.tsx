import { Clapperboard } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { useOptionalSession } from '../../app/session.tsx'
import { t } from '../../language/translate.ts'
import { openSample, Welcome } from './welcome.tsx'

function ScriptNotice(): ReactNode {
  if (useOptionalSession()?.model?.provider !== 'sample') return null
  return (
    <p className="row script-notice">
      <Clapperboard /> {t('A script stands in for the model. The tools and the sandbox are real.')}
    </p>
  )
}

export default {
  order: 10,
  home: [Welcome],
  aboveComposer: [ScriptNotice],
  commands: [{ title: t('Open the sample project'), run: openSample }],
} satisfies Feature
