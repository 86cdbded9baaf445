"""What a word is worth before any memory is seen. A project of three notes has no statistics to say so."""

# Grammar and small talk: never searched for.
STOP_WORDS = """
a about above after again ahead all already also am an and another any anyone anything are aren around as at be because
been before being below between both but by can cannot could couldn d did didn do does doesn doing don done down during
each either else etc even ever every few for from further had hasn has have haven having he hello her here hers herself
hey hi him himself his how however i if in into is isn it its itself just let lets ll m maybe me might more most
much must my myself no nor not now of off oh ok okay on once only onto or other our ours out over own per please quite
rather re really s same shall she should shouldn so some someone something still such sure t than thank thanks that the
their theirs them themselves then there these they this those though through to too under until up upon us ve very via
was wasn we were weren what whatever when where whether which while who whom whose why will with within without would
wouldn yeah yes yet you your yours yourself
"""

# In every other prompt to a coding agent, whatever its subject: they rank, but prove little.
COMMON_WORDS = """
add always app apply ask back bad best better big bug build call case change check class clean clear code come command
comment commit diff lint may merge push review
continue convert create current data day default delete describe detail difference different easy empty end error
example explain fail failure feature field file find fine finish first fix folder function get give go good great handle
help idea implement improve instead issue item keep kind know last later like line list little logic long look loop lot
make many mean message method module move name need never new next nice note number old one open order output page
parameter part place point print problem project put question read refactor remove rename repo result return right run
say see set short show simple small sound start step stop string take tell test text thing think three time today try
two type understand update use user value variable want way well work write wrong
"""

# Forms that a stemmer cannot reach, as base:form,form.
IRREGULAR = """
become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt find:found
fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held index:indices keep:kept know:knew,known lead:led
learn:learnt lose:lost make:made mean:meant meet:met pay:paid person:people rebuild:rebuilt rewrite:rewrote,rewritten
run:ran say:said see:saw,seen sell:sold send:sent show:shown speak:spoke,spoken spend:spent stand:stood stick:stuck
take:took,taken teach:taught tell:told think:thought throw:threw,thrown understand:understood win:won
write:wrote,written
"""

COMMON_CJK = """
一下 一个 一些 不要 不能 两个 为什么 什么 今天 代码 以后 修复 修改 函数 删除 功能 变量 可以 哪个 哪些 哪里
多少 如何 实现 已经 帮忙 帮我 应该
开始 怎么 怎样 我们 所有 报错 文件 方法 时候 是否 更新 没有 测试 添加 增加 加上 现在 用户 看看 知道 继续
解释 谢谢 运行 这个 这些 这样 这里 那个 错误 问题 需要 项目 使用 失败 检查
设置 配置 环境 执行 处理 创建 生成 显示 返回 调用 内容 结果 时间 数据 信息 进行 需求 必须 优化 改成 一段 这段
コード ファイル テスト エラー 修正 追加 変更 削除 関数 変数 実行 確認 説明 使用 方法
코드 파일 테스트 에러 오류 수정 추가 변경 삭제 함수 변수 실행 확인 설명 사용 방법 계속 감사 어떻게 무엇 언제
어디 합니다 입니다 습니다 해주세요 하세요 해줘 한다 하는 하고 해야 에서 으로
"""

# Chinese particles and pronouns, which would otherwise pair with every word beside them.
STOP_HAN = "的了吗呢吧啊呀嘛么是和与及或把被很也都就还又这那哪我你他她它们谁请"
# Korean particles and endings, longest first.
KOREAN_ENDINGS = "에서는 으로는 에서 으로 에게 부터 까지 에는 은 는 을 를 이 가 의 에 와 과 도 만 로"
