import { markOf, NAME } from './marks.ts'

/** A longer message is a new task or something pasted. */
const MAX_MESSAGE = 1000
const MAX_SENTENCE = 240

const INSTRUCTS =
  /(^|[,:;—–] ?|- |\b(please|pls|and|but|so|just|you|we|to|should|must) )(don'?t|do not|never|always|stop|avoid|prefer|use|keep|no more|only|make sure|remember|must|should(n'?t)?)\b|\b(instead|rather than)\b|, not (?!(\w+ly|quite|now|that|this|there|at|so|sure|bad|good)\b)\w|\btold you\b|不要|(?<![特区分类级识性差个告])别(?!的|人)|不准|不许|不能|禁止|必须|应该|记得|一律|始终|总是|永远|改用|要用|请用|统一|而不是|说过/i
const ONE_OFF =
  /\b(for now|this time|right now|yet|today|this (one|task|case|pr)|here)\b|先别|先不|暂时|这次|今天|这里|[?？吗呢]$/i
const CHAT =
  /\b(i|it|they|that|this) (still |really |just |should |must )?(don'?t|do not|never|always|keeps?|only|should|must)\b|\b(worry|mind|bother|apologi[sz]e|going|forget it)\b|(我|它)(也|还|还是)?(不能|总是|应该|记得)|应该(是|可以|没)|别(担心|急|客气|管)|不要紧|还是不能/i
/** A report on the speaker or on how things stand. */
const TELLS =
  /^(i|it|that|this|there)\b(?! (told|said|want|prefer|project|repo))|^[我它](?!们|说|要|希望)|\bshould be able\b/i
/** With any other cue, one word is too little to be about the work: “use your head”, “keep at it”. */
const STANDS_ALONE =
  /\b(don'?t|do not|never|always|stop|avoid|no more|use(?! (your|my|the|a)\b))\b|不要|别|不准|不许|不能|禁止|必须|一律/i
/** An order with no object. “Don't commit” is about the work if the agent did commit; “don't overthink it” never is. */
const BARE_VERB = /\b(?:don'?t|do not|never|always) (\w+)(?: (?:about )?(?:it|that|this|me))?(?:$|[,.!](?!\w))/i
const PREAMBLE =
  /^((no+|nope|again|ugh|hey|wait|ok(ay)?|also|and|but|please|sorry|wrong|(as|like) i said|i (already )?told you( before| already)?)\b[,.:!—–\s]+(?!to |not |more )|(不对|不是|不|又错了|我说过了?|说了多少次了?|还有|另外|注意)[，,：:\s]+)+/i

const FILLER = new Set(
  `a an the this that these those it its them i me my we our you your is are be was been am do does don dont doesn not no
  never always stop avoid prefer use using used keep more only make sure remember must should shouldn instead rather than
  told said please pls again and or but so just to of in on at for from with by as any all every ever when if then t s
  have has had will would can cannot thing things anything something stuff way right wrong now there ok okay yes thanks
  also too very really up out about like need want try go let get put doing done work good great file files folder
  directory edit editing modify modifying change changing touch touching project repo under inside
  one other same works working finish start continue see look wait give forget think time much many some what how fine
  unless until without before after while because into over than where which who they their each both own yourself
  的 了 吧 啊 呀 我 你 我们 它 这 那 这个 那个 这样 那样 是 在 把 给 都 也 还 就 再 又 用 使用 请 要 不 里 中 和 下 上 去 做 写 改 动
  修改 改动 文件 目录 项目 里面 任何 所有 一下 时候 直接 以后 东西 问题 下面 上面 之前 之后 自己 一个 可以 需要 怎么 什么 这么 来 有 对 到 从 会 得`.split(
    /\s+/,
  ),
)
const CHINESE_CUES = /不要|不准|不许|不能|禁止|必须|应该|记得|一律|始终|总是|永远|改用|要用|请用|统一|而不是|说过|别/g

const segmenter = new Intl.Segmenter('zh', { granularity: 'word' })
const stem = (word: string): string => word.replace(/(?<=\w{3})(ing|ed|es|s|e)$/, '').replace(/(\w)\1$/, '$1')

function marksOf(sentence: string): string[] {
  const runs = sentence.replaceAll(CHINESE_CUES, ' ').match(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}_./])+/gu) ?? []
  const marks = runs
    .flatMap((run) => (/\p{sc=Han}/u.test(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run))
    .map((word) => word.replace(/[./]{1,9}$/, ''))
    .filter((word) => word && !FILLER.has(word.toLowerCase()))
    .map((word) => (/[/._\d]|^[a-z]+[A-Z]/.test(word) ? NAME + markOf(word) : markOf(stem(word.toLowerCase()))))
  return [...new Set(marks)]
}

/** The sentences of a message that say how things should be done, with the marks of the words that matter in each. */
export function instructionsIn(
  message: string,
  wasDone: (verb: string) => boolean,
): { text: string; marks: string[] }[] {
  const typed = message.replaceAll(/```[^]*?(```|$)|(^|\n)>.*/g, '\n')
  if (typed.length > MAX_MESSAGE) return []
  return typed
    .replaceAll('’', "'")
    .split(/(?<=[.!?])\s+|(?<=[。！？；])|\n/)
    .map((sentence) => sentence.trim())
    .filter((text) => text.length <= MAX_SENTENCE && !/\p{C}/u.test(text))
    .map((text) => text.replace(PREAMBLE, ''))
    .filter((text) => INSTRUCTS.test(text) && !ONE_OFF.test(text) && !CHAT.test(text) && !TELLS.test(text))
    .filter((text) => {
      const verb = BARE_VERB.exec(text)?.[1]
      return !verb || wasDone(verb.toLowerCase())
    })
    .map((text) => ({ text, marks: marksOf(text) }))
    .filter(({ text, marks }) => marks.length > (STANDS_ALONE.test(text) ? 0 : 1))
}
