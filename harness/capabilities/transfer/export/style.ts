export const STYLE = `
:root {
  color-scheme: light dark;
  --bg: light-dark(#fff, #17181c); --sunken: light-dark(#f7f7f9, #121316); --border: light-dark(#e5e5ea, #2d2f37);
  --text: light-dark(#1b1c22, #e7e8ec); --soft: light-dark(#5c5e6a, #a3a6b2);
  --accent: light-dark(#4a54d1, #939cff); --accent-tint: light-dark(#eeeffc, #24263f);
  --ok: light-dark(#17753c, #5fcb88); --ok-tint: light-dark(#e9f8ee, #15291e);
  --danger: light-dark(#bf2a33, #ff8a8a); --danger-tint: light-dark(#fdeeee, #301a1d);
  --mono: 12.5px/1.55 ui-monospace, 'SF Mono', 'Cascadia Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
* { box-sizing: border-box }
body { margin: 0; background: var(--bg); color: var(--text); font: 15px/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 820px; margin: auto; padding: 48px 20px }
section + section { margin-top: 64px }
header { margin-bottom: 20px; padding-bottom: 14px; border-bottom: 1px solid var(--border) }
header h1, header h2 { margin: 0 0 4px; line-height: 1.25 }
h1 { font-size: 24px } h2 { font-size: 19px }
header p, .by, .aside, footer { margin: 0; color: var(--soft); font-size: 13px }
.aside { margin: 8px 0 }
footer { margin-top: 56px; text-align: center }
a { color: var(--accent) }
img { display: block; max-width: 100%; max-height: 480px; margin: 8px 0; border-radius: 6px }
code, pre, dd { font: var(--mono) }
pre { margin: 0; padding: 10px 12px; overflow: auto; white-space: pre-wrap; background: var(--sunken) }
pre span { display: block; margin: 0 -12px; padding: 0 12px }
.plain { margin: 4px 0; white-space: pre-wrap }
.person { margin: 24px 0 14px; padding: 10px 14px; border-radius: 10px; background: var(--accent-tint) }
.reply { margin: 12px 0 }
.reply :is(h1, h2, h3, h4) { margin: 18px 0 6px; font-size: 16px }
.reply :is(p, ul, ol, pre, table, blockquote) { margin: 8px 0 }
.reply pre { border: 1px solid var(--border); border-radius: 6px }
.reply :not(pre) > code { padding: 1px 5px; border: 1px solid var(--border); border-radius: 4px; background: var(--sunken) }
blockquote, .note > :not(summary) { margin-left: 4px; padding-left: 14px; border-left: 2px solid var(--border); color: var(--soft) }
table { border-collapse: collapse; font-size: 14px }
th, td { padding: 4px 12px; border: 1px solid var(--border); text-align: start }
summary { display: flex; gap: 8px; align-items: baseline; cursor: pointer; font-size: 13px; white-space: nowrap }
summary::before { content: '›'; color: var(--soft) }
[open] > summary::before { rotate: 90deg }
summary code { flex: 1; overflow: hidden; color: var(--soft); text-overflow: ellipsis }
.note { margin: 4px 0; font-size: 13px } .note > summary { color: var(--soft); white-space: normal }
.call { margin: 6px 0; overflow: hidden; border: 1px solid var(--border); border-radius: 8px }
.call > summary { padding: 6px 12px; outline-offset: -2px }
.call > :is(pre, dl) { max-height: 520px; overflow: auto; border-top: 1px solid var(--border) }
.call > img { margin: 10px 12px }
.nested { margin-left: 24px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 16px; align-items: baseline; margin: 0; padding: 8px 12px }
dt { color: var(--soft); font-size: 13px } dd { margin: 0; white-space: pre-wrap }
.ok { color: var(--ok) } .failed { color: var(--danger) } .hunk { color: var(--soft) }
.added { background: var(--ok-tint) } .removed { background: var(--danger-tint) }
`
