import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import type { SignInNotice, SignInStep } from '#api/endpoints/models'
import { call, subscribe } from '../../app/connection.ts'
import { rich, t } from '../../language/translate.ts'
import { Button, CopyButton } from '../../ui/button.tsx'
import { Field } from '../../ui/field.tsx'
import { ExternalLink } from '../../ui/markdown.tsx'
import { attempt, toast } from '../../ui/toast.tsx'

type Asked = Extract<SignInStep, { type: 'question' }>

function Notice({ notice }: { notice: SignInNotice }): ReactNode {
  if (notice.type === 'auth_url') {
    return (
      <p>
        <ExternalLink href={notice.url}>{t('Open the sign-in page')}</ExternalLink>. {notice.instructions}
      </p>
    )
  }
  if (notice.type === 'device_code') {
    return (
      <p className="row">
        {rich('{openPage} and enter {code}', {
          openPage: <ExternalLink href={notice.verificationUri}>{t('Open the sign-in page')}</ExternalLink>,
          code: <b className="mono">{notice.userCode}</b>,
        })}
        <CopyButton text={notice.userCode} />
      </p>
    )
  }
  return (
    <p>
      {notice.message}{' '}
      {notice.links?.map(({ url, label }) => (
        <ExternalLink key={url} href={url}>
          {label ?? url}{' '}
        </ExternalLink>
      ))}
    </p>
  )
}

function Question({ asked: { id, question } }: { asked: Asked }): ReactNode {
  const [text, setText] = useState('')
  const answer = (given: string): void => attempt(call('providers.answer', { questionId: id, text: given }))
  if (question.options) {
    return (
      <div className="stack" role="group" aria-label={question.message}>
        <p>{question.message}</p>
        {question.options.map((option) => (
          <Button key={option.id} onClick={() => answer(option.id)}>
            {option.label}
          </Button>
        ))}
      </div>
    )
  }
  return (
    <form id="sign-in" action={() => answer(text)}>
      <Field
        label={question.message}
        type={question.type === 'secret' ? 'password' : 'text'}
        autoComplete="off"
        autoFocus
        placeholder={question.placeholder}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </form>
  )
}

interface SignInProps {
  id: string
  method: 'oauth' | 'api_key'
  onDone(): void
  onCancel(): void
}

/** Runs the provider's own flow for as long as it is shown. */
export function SignIn({ id, method, onDone, onCancel }: SignInProps): ReactNode {
  const [notices, setNotices] = useState<SignInNotice[]>([])
  const [asked, setAsked] = useState<Asked>()
  const [error, setError] = useState<string>()
  const onStep = useEffectEvent((step: SignInStep) => {
    if (step.type === 'notice') setNotices((shown) => [...shown.filter(({ type }) => type !== 'progress'), step.notice])
    else if (step.type === 'question') setAsked(step)
    else if (step.type === 'withdrawn') setAsked((shown) => (shown?.id === step.id ? undefined : shown))
    else if (step.error) setError(step.error)
    else {
      toast(t('You are signed in.'))
      onDone()
    }
  })
  useEffect(() => subscribe('providers.signIn', { id, method }, (step) => onStep(step)), [id, method])
  return (
    <div className="stack" aria-live="polite">
      {notices.map((notice, index) => (
        <Notice key={index} notice={notice} />
      ))}
      {asked && <Question key={asked.id} asked={asked} />}
      {error ? (
        <p className="models-error" role="alert">
          {error}
        </p>
      ) : (
        !asked && <p className="faint">{t('Waiting for the provider…')}</p>
      )}
      <div className="row models-actions">
        {asked && !asked.question.options && (
          <Button type="submit" form="sign-in" variant="primary">
            {t('Continue')}
          </Button>
        )}
        <Button onClick={onCancel}>{t('Cancel')}</Button>
      </div>
    </div>
  )
}
