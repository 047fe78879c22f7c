import { Cable, Folder } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { STATE_LABELS, type ServerStatus } from '#api/mcp'
import { call } from '../../app/connection.ts'
import { useFeed } from '../../app/queries.ts'
import { openSettings } from '../../app/state/layout.ts'
import { useProjects } from '../../app/state/projects.ts'
import { focusedTab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Select } from '../../ui/menu.tsx'
import { ExternalLink } from '../../ui/markdown.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { Badge, type Tone } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import './mcp.css'

const TONES: Partial<Record<ServerStatus['state'], Tone>> = {
  starting: 'accent',
  connected: 'ok',
  'signed-out': 'warn',
  failed: 'danger',
}

function Lines({ summary, text }: { summary: string; text?: string }): ReactNode {
  if (!text) return null
  return (
    <details>
      <summary>{summary}</summary>
      <div className="mono mcp-lines">{text}</div>
    </details>
  )
}

function ServerRow({ cwd, server }: { cwd: string; server: ServerStatus }): ReactNode {
  const { name, target, state, error, log, warnings, tools, prompts, isSignedIn, signInUrl } = server
  const action = (label: string, method: 'mcp.restart' | 'mcp.signIn' | 'mcp.signOut'): ReactNode => (
    <Button onClick={() => attempt(call(method, { cwd, name }))}>{label}</Button>
  )
  const details = (
    <span className="mcp-details">
      <span className="mono">{target}</span>
      {error && !signInUrl && <span role="alert">{error}</span>}
      {warnings.map((warning) => (
        <span key={warning}>{warning}</span>
      ))}
      {signInUrl && (
        <ExternalLink href={signInUrl}>
          {t('Open the sign-in page at {host}', { host: new URL(signInUrl).host })}
        </ExternalLink>
      )}
      <Lines summary={t('Its last output')} text={log} />
      <Lines
        summary={t('Tools: {count}, prompts: {prompts}', { count: tools.length, prompts })}
        text={tools.join('\n')}
      />
    </span>
  )
  return (
    <Row title={name} description={details}>
      <Badge tone={TONES[state]}>{STATE_LABELS[state]}</Badge>
      {state === 'untrusted' && <Button onClick={() => openSettings('permissions')}>{t('Review')}</Button>}
      {state === 'signed-out' && action(t('Sign in'), 'mcp.signIn')}
      {state === 'connected' && isSignedIn && action(t('Sign out'), 'mcp.signOut')}
      {state === 'stopped' && action(t('Start'), 'mcp.restart')}
      {target && ['starting', 'connected', 'failed'].includes(state) && action(t('Restart'), 'mcp.restart')}
    </Row>
  )
}

function Servers({ cwd }: { cwd: string }): ReactNode {
  const { data, error } = useFeed('mcp.watch', { cwd })
  if (error) return <ErrorState error={error} />
  if (!data) return <Loading />
  if (data.length === 0) {
    return (
      <EmptyState icon={Cable} title={t('No servers')}>
        {t(
          'List them under mcpServers, in mcp.json in Bridle’s home or in a project’s .mcp.json. Those of Claude Code and Codex are used too.',
        )}
      </EmptyState>
    )
  }
  return [...new Set(data.map(({ file }) => file))].map((file) => (
    <RowGroup key={file} title={file}>
      {data.map((server) => server.file === file && <ServerRow key={server.name} cwd={cwd} server={server} />)}
    </RowGroup>
  ))
}

export default function ServersPage(): ReactNode {
  const projects = useProjects((state) => state.projects)
  const [chosen, choose] = useState(focusedTab()?.cwd)
  const cwd = chosen ?? projects[0]?.path
  if (!cwd) {
    return (
      <EmptyState icon={Cable} title={t('No project')}>
        {t('Servers run for a project. Add one to see them.')}
      </EmptyState>
    )
  }
  const options = projects.map(({ path, name }) => ({ value: path, label: name }))
  return (
    <>
      <div className="row">
        <span className="grow faint">
          {t('A project’s agents share its servers, which start with the first turn.')}
        </span>
        <Select label={t('Project')} icon={Folder} value={cwd} options={options} onChange={choose} />
      </div>
      <Servers cwd={cwd} />
    </>
  )
}
