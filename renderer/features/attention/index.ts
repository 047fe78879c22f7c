import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { showNextInNeed, watchForNeeds } from './attention.ts'

export default {
  start: [watchForNeeds],
  commands: [{ title: t('Go to the next agent that needs you'), menu: 'agent', keys: ['Mod+J'], run: showNextInNeed }],
  send: [
    (_, next) => {
      // A browser lets a page ask only in answer to a click or a key.
      if (Notification.permission === 'default') void Notification.requestPermission()
      return next()
    },
  ],
} satisfies Feature
