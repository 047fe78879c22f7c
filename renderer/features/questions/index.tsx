import { MessageCircleQuestionMark } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import type { SessionEvent } from '#api/log'
import type { Question } from '#api/team'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import './questions.css'

interface Choice {
  picked: string[]
  own: string
}

const textOf = ({ picked, own }: Choice): string => [...picked, own.trim()].filter(Boolean).join('; ')

function QuestionField({
  asked,
  choice,
  onChange,
}: {
  asked: Question
  choice: Choice
  onChange(choice: Choice): void
}): ReactNode {
  const name = useId()
  const { question, multiple } = asked
  const options = [...new Set(asked.options)]
  const { picked, own } = choice
  const pick = (option: string): void =>
    onChange(
      multiple
        ? { own, picked: options.filter((each) => picked.includes(each) !== (each === option)) }
        : { own: '', picked: [option] },
    )
  return (
    <fieldset>
      <legend>{question}</legend>
      {options.map((option) => (
        <label key={option} className="row">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            checked={picked.includes(option)}
            onChange={() => pick(option)}
          />
          {option}
        </label>
      ))}
      <input
        className="input"
        aria-label={t('Your own answer')}
        placeholder={options.length > 0 ? t('Something else') : t('Your answer')}
        value={own}
        onChange={({ target }) => onChange({ own: target.value, picked: multiple ? picked : [] })}
      />
    </fieldset>
  )
}

function QuestionCard({
  details: { questions },
  answer,
}: {
  details: { questions: Question[] }
  answer(answers: string[]): void
}): ReactNode {
  const [choices, setChoices] = useState(questions.map((): Choice => ({ picked: [], own: '' })))
  const answers = choices.map(textOf)
  return (
    <Callout
      icon={MessageCircleQuestionMark}
      tone="accent"
      title={questions.length > 1 ? t('The agent has some questions') : t('The agent has a question')}
    >
      <form
        className="stack questions"
        onSubmit={(event) => {
          event.preventDefault()
          answer(answers)
        }}
      >
        <div className="stack questions-asked">
          {questions.map((asked, index) => (
            <QuestionField
              key={index}
              asked={asked}
              choice={choices[index]!}
              onChange={(choice) => setChoices(choices.with(index, choice))}
            />
          ))}
        </div>
        <div className="row">
          <Button type="submit" variant="primary" disabled={!answers.some(Boolean)}>
            {t('Answer')}
          </Button>
          <Button onClick={() => answer(questions.map(() => ''))}>{t('Let the agent decide')}</Button>
        </div>
      </form>
    </Callout>
  )
}

function Answers({ event }: { event: SessionEvent<'question/answered'> }): ReactNode {
  return (
    <dl className="answers">
      {event.data.answers.map(({ question, answer }, index) => (
        <div key={index}>
          <dt className="faint">{question}</dt>
          <dd>{answer || t('Left to the agent')}</dd>
        </div>
      ))}
    </dl>
  )
}

export default {
  requestViews: [{ question: QuestionCard }],
  eventViews: [{ 'question/answered': Answers }],
} satisfies Feature
