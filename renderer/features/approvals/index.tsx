import { Inbox, KeyRound } from 'lucide-react'
import { lazy } from 'react'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { openPage } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'
import { ApprovalCard } from './approval-card.tsx'
import { Decision } from './decision.tsx'
import { PermissionPicker } from './permission-picker.tsx'
import { followRequests, InboxLink, InboxPage, RequestsAboveComposer } from './requests.tsx'
import { TrustNotice } from './trust-notice.tsx'

export default {
  order: 40,
  start: [followRequests],
  sidebarBottom: [InboxLink],
  pages: [{ id: 'inbox', title: t('Inbox'), icon: Inbox, Component: InboxPage }],
  settingsPages: [
    {
      id: 'permissions',
      title: t('Permissions'),
      icon: KeyRound,
      Component: lazy(() => import('./permissions-page.tsx')),
    },
  ],
  commands: [{ title: t('Inbox'), run: () => openPage('inbox') }],
  aboveComposer: [TrustNotice, RequestsAboveComposer],
  composerControls: [PermissionPicker],
  prepareSession: [(id, { options: { permissions: preset } }) => preset && call('permissions.set', { id, preset })],
  requestViews: [{ approval: ApprovalCard }],
  toolExtras: [Decision],
} satisfies Feature
