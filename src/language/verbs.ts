import { NON_DERIVED_WORD_PATTERN } from "./inflection-words.js";
import { parseWordList, parseWordMap } from "./word-list.js";

/**
 * The effect that an English verb implies.
 * `read`: read-only with any HTTP method. `neutral`: read-only if the method is.
 */
export type VerbKind = "read" | "neutral" | "change" | "destroy";

export const READ_VERBS = parseWordList(`
  get list search find fetch retrieve describe show lookup query count browse discover download return display obtain
  enumerate inspect explain compare calculate compute estimate preview render convert translate validate parse suggest
  autocomplete recommend geocode lint filter scroll exist select paginate`);

export const NEUTRAL_VERBS = parseWordList(`
  check verify test ping generate export read view watch scan resolve analyze analyse evaluate detect collect provide
  stream poll load match predict classify summarize summarise extract format encode decode identify determine measure
  aggregate simulate print connect receive request report review track monitor trace audit consume pull wait access
  diff score rank map sort give tokenize embed explore`);

export const WRITE_VERBS = parseWordList(`
  create add insert register upload import post send submit publish update edit modify change patch put set replace
  upsert save store write rename move copy clone duplicate fork merge rebase transfer assign attach detach link
  associate disassociate bind enable disable activate deactivate start stop restart reboot pause resume suspend run
  rerun execute invoke trigger dispatch launch deploy redeploy install upgrade downgrade migrate restore recover retry
  rollback revert sync synchronize refresh reload reset renew rotate regenerate approve reject accept decline deny
  dismiss confirm cancel abort close reopen open complete finish finalize archive lock pin star follow subscribe block
  ban mute snooze like vote rate flag mark tag label invite join leave kick share grant authorize authenticate login
  logout logon logoff signin signout signup checkin checkout pay charge capture refund void redeem book reserve order
  purchase buy sell withdraw deposit settle issue ship fulfill schedule reschedule apply commit push provision allocate
  deallocate release promote demote resize scale reorder append increment decrement toggle switch configure initialize
  init initiate instantiate ingest process build rebuild reindex notify reply comment forward resend acknowledge ack
  hide conceal publicize adopt claim enroll extend expire invalidate interrupt shutdown power play skip seek shuffle
  sign encrypt decrypt backup snapshot record log make do perform place raise escalate split swap disconnect mount
  eject drain redeliver rerequest deliver emit broadcast call dial answer lend borrow hold adjust increase decrease
  reverse dispute define enter exit end begin turn upvote downvote favorite bookmark trash onboard impersonate
  reassign repair fix train tune seed populate overwrite override restrict allow exchange indicate obliterate pop
  enqueue dequeue`);

export const DESTRUCTIVE_VERBS = parseWordList(`
  delete remove destroy purge erase wipe drop truncate clear flush prune revoke terminate kill discard unregister
  deregister uninstall deprovision decommission redact anonymize forget evict empty del expunge`);

/** Verbs that are equally common as nouns, so their presence in a path is not evidence of an action. */
export const VERBS_WITH_NOUN_SENSE = new Set(
  parseWordList(`
  list query count filter preview estimate return display check test export view watch scan stream poll load match format
  request report review track monitor trace audit pull access diff score rank map sort post import update change patch
  set store copy clone fork merge transfer link run trigger dispatch upgrade archive lock pin star block ban like vote
  rate flag mark tag label invite share grant checkout checkin charge capture refund book order purchase deposit issue
  schedule commit push release scale switch process build reply comment forward claim power play sign backup snapshot
  record log place split call answer hold dispute end favorite bookmark trash seed train upload download open complete
  override drop empty aggregate measure show lookup broadcast mount fix turn exit ship read select embed reverse exchange pop`),
);

const CANONICAL_VERBS = new Map(
  Object.entries({
    get: "fetch retrieve describe show return display obtain lookup inspect provide read view load give collect select access",
    list: "enumerate browse",
    create: "insert post make define",
    update: "edit modify change patch",
    set: "put",
    delete: "destroy del",
    check: "exist",
    acknowledge: "ack",
    initialize: "init",
    sync: "synchronize",
  }).flatMap(([verb, synonyms]) => parseWordList(synonyms).map((synonym) => [synonym, verb] as const)),
);

const VERB_KINDS = new Map<string, VerbKind>([
  ...WRITE_VERBS.map((verb) => [verb, "change"] as const),
  ...NEUTRAL_VERBS.map((verb) => [verb, "neutral"] as const),
  ...READ_VERBS.map((verb) => [verb, "read"] as const),
  ...DESTRUCTIVE_VERBS.map((verb) => [verb, "destroy"] as const),
]);

const INVERSE_VERBS = parseWordMap("enable:disable activate:deactivate pause:resume suspend:resume");

export const CJK_VERB_PATTERNS: [RegExp, string][] = [
  [/删除|刪除|清空|清除|移除|销毁|注销|削除|삭제/, "delete"],
  [/新增|添加|创建|新建|增加|注册|作成|追加|登録|생성|등록/, "create"],
  [/修改|更新|编辑|设置|变更|重置|変更|수정/, "update"],
  [
    /保存|提交|发送|上传|导入|审核|审批|取消|启用|禁用|停用|支付|退款|发布|同步|执行|绑定|退出|登出|登录|关闭|确认|发货|分配|冻结|解冻|作废|标记|领取|撤销|撤回|锁定|解锁|重启|启动|停止|暂停|授权|转账|充值|提现|下单|签到|点赞|申请|激活|还原|恢复|复制|移动|解绑|刷新|驳回|拒绝|上架|下架|兑换|切换|加入/,
    "submit",
  ],
  [/搜索|检索|検索|검색/, "search"],
  [/查询|获取|查看|列表|详情|分页|统计|下载|取得|一覧|조회/, "get"],
];

export function getVerbKind(word: string | undefined): VerbKind | undefined {
  if (word === undefined) return undefined;
  return VERB_KINDS.get(word) ?? (isDerivedVerb(word) ? "change" : undefined);
}

/** True for `unstar` and `redeliver`, false for `review`. */
function isDerivedVerb(word: string): boolean {
  const match = /^(un|re|de|dis)(.{3,})$/.exec(word);
  if (!match || NON_DERIVED_WORD_PATTERN.test(word)) return false;
  const [, prefix, stem = ""] = match;
  return VERB_KINDS.has(stem) && (prefix === "un" || !VERBS_WITH_NOUN_SENSE.has(stem));
}

export function hasNounSense(verb: string): boolean {
  return VERBS_WITH_NOUN_SENSE.has(verb);
}

/** Maps `verb` to the synonym used in tool names. */
export function getCanonicalVerb(verb: string): string {
  return CANONICAL_VERBS.get(verb) ?? verb;
}

/** Returns the base form of `word`, such as `delete` for `deletes` and `deleting`, or undefined if it is not a verb. */
export function getBaseVerb(word: string): string | undefined {
  const stems = [word, word.replace(/ies$/, "y"), word.replace(/s$/, ""), word.replace(/es$/, "")];
  const gerundStems = word.endsWith("ing") ? [word.slice(0, -3), `${word.slice(0, -3)}e`, word.slice(0, -4)] : [];
  return [...stems, ...gerundStems.filter((stem) => !VERBS_WITH_NOUN_SENSE.has(stem))].find(
    (stem) => getVerbKind(stem) !== undefined,
  );
}

export function isInverseVerb(verb: string, originalVerb: string): boolean {
  return verb === `un${originalVerb}` || INVERSE_VERBS.get(originalVerb) === verb;
}

export function getPastParticiple(verb: string): string {
  if (verb === "hide") return "hidden";
  if (/^[^aeiou]*[aeiou][^aeiouwxy]$/.test(verb)) return `${verb}${verb.at(-1)}ed`;
  return verb.replace(/([^aeiou])y$/, "$1i").replace(/e?$/, "ed");
}

/** Returns the English equivalent of the strongest verb in Chinese, Japanese or Korean `text`. */
export function detectCjkVerb(text: string): string | undefined {
  // Passive forms such as "published" describe a state.
  const activeVoiceText = text.replace(/[已待未被可][\p{Script=Han}]{2}/gu, "");
  const matches = CJK_VERB_PATTERNS.map(([pattern, verb]) => ({ verb, index: activeVoiceText.search(pattern) })).filter(
    ({ index }) => index >= 0,
  );
  // A leading read verb takes precedence unless there is a conjunction.
  const leadingVerb = matches.find(({ index }) => index === 0)?.verb;
  const isRead = (leadingVerb === "get" || leadingVerb === "search") && !/[并及和或]/.test(activeVoiceText);
  return isRead ? leadingVerb : matches[0]?.verb;
}

export function getVerbKinds(verbs: (string | undefined)[]): VerbKind[] {
  return verbs.flatMap((verb) => getVerbKind(verb) ?? []);
}
