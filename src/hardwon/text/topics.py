"""The subjects of software work, and the words that people use for each.

A topic is up to five lines, the later ones marked:

    names     words that all but settle the subject, in a rule or in a request
    ~ hints   words that suggest it, and have other senses too
    $ signs   words of a command that does such work, or comes just before it
    / signs   words of a path where such work is done; one that starts with a dot is a suffix
    < topics  the wider topics that it is part of, by their first names

An indented line goes on with the one above. An underscore joins two words that must stand together. Any form of a
word stands for the others.
"""

TOPICS = """
commit committing conventional_commit amend gitmoji signoff sign_off co_author coauthor 提交 コミット коммит commitlint
~ git stage staged trailer subject_line check_in squash save_work wrap_up imperative wip atomic message
$ git_commit git_add git_diff jj_commit jj_describe

branch git_checkout worktree rama branche 分支 ブランチ ветка branching gitflow
~ git trunk master to_main on_main from_main develop switch
$ checkout_b switch_c git_branch worktree_add

git_push force_push pushing_to push_to push_it push_this push_my push_directly and_push force_with 推送 プッシュ
~ push remote origin upstream git overwrite
$ git_push git_commit

pr pull_request merge_request mr プルリク 合并请求
~ reviewer draft github gitlab for_review ready_for approve land merge_it merge_this description ship_it
$ gh_pr glab_mr git_push

code_review reviewer review_comment pr_comment pr_feedback nitpick coderabbit 评审 レビュー
~ review feedback approve comment respond
$ pr_review pr_comment view_comments
< pr

rebase merge_conflict merge_commit squash cherry_pick fast_forward git_merge git_pull git_history 变基 冲突 fixup
 autosquash merge_main
~ merge conflict behind diverge linear history catch_up reword merged land sync
$ git_rebase git_merge git_pull git_fetch cherry_pick
< pr

revert git_reset reset_hard git_stash stash git_clean git_restore uncommitted
~ undo discard throw_away broke roll_back start_over wipe
$ git_revert git_reset git_stash git_clean git_restore

pre_commit husky lefthook no_verify git_hook commit_hook lint_staged
~ hook bypass commit
$ git_commit pre_commit
/ husky lefthook pre_commit
< commit

submodule subtree gitmodules
$ git_submodule git_subtree
/ gitmodules

lfs large_file binary_file binary_asset big_file
~ mb gb video mp4 zip asset binary bloat dataset psd clip
$ git_lfs
/ .mp4 .mov .psd .zip gitattributes
< commit

gitignore untracked build_artifact ds_store
~ artifact ignore junk dist check_in
/ gitignore
< commit

github_issue jira ticket bug_report issue_tracker backlog open_issue file_issue an_issue
~ issue triage linear epic sprint board
$ gh_issue jira

release semver semantic_versioning version_bump bump_version version_number major_version breaking_change 发布 发版
 リリース calver prerelease release_candidate
~ version bump tag publish cut rc changelog ship major minor beta veroffentlichen publicar freeze
$ git_tag npm_version npm_publish pnpm_publish cargo_publish uv_publish twine gh_release goreleaser bumpversion

changelog release_notes changeset unreleased towncrier news_fragment 更新日志
~ release user_visible user_facing announce
$ changeset git_tag
/ changelog changeset
< release documentation

pypi npm_publish crates_io twine rubygems npm_registry publish_package package_publish
~ publish package registry wheel release npm sdk maven_central
$ twine npm_publish uv_publish cargo_publish poetry_publish gem_push
< release

deploy rollout roll_out go_live redeploy canary blue_green desplegar despliegue deploiement 部署 上线 デプロイ деплой
 deployable argocd argo_cd spinnaker capistrano
~ ship shipping prod production staging release live promote rollback push_out vercel heroku netlify fly_io roll traffic
 environment launch
$ deploy rollout vercel flyctl netlify heroku wrangler helm_upgrade kubectl_apply kamal

production prod live_site live_database live_data live_server producao produktion 生产环境 线上 本番
~ live staging real_customer real_user
$ prod production
< deploy

staging preprod pre_prod uat qa_environment
~ deploy preview
$ staging
< deploy

hotfix backport emergency_fix emergency_patch urgent_fix
~ emergency urgent patch asap cherry_pick
$ hotfix cherry_pick
< deploy release

rollback roll_back rolled_back 回滚
~ revert undo previous_version bad_deploy
$ rollback rollout_undo
< deploy

feature_flag feature_toggle launchdarkly unleash kill_switch flipper growthbook dark_launch b_test 灰度 ab_test
 split_test statsig optimizely
~ flag toggle experiment unfinished gradual hidden hide beta percent rollout experimental gate variant cohort

incident postmortem post_mortem outage downtime root_cause sev1 sev2 故障 障害
~ went_down is_down was_down timeline retro write_up stakeholder severity is_broken
/ incident postmortem

alert pagerduty on_call oncall runbook alertmanager opsgenie alarm 告警 slo sla error_budget
~ page paged threshold monitor notify wake paging
/ alert alertmanager runbook
< metric

metric prometheus grafana datadog statsd cardinality histogram gauge monitoring observability 监控 new_relic dynatrace
 promql
~ counter dashboard graph label measure instrument latency panel p99 percentile
/ metrics prometheus grafana

tracing opentelemetry otel jaeger zipkin honeycomb trace_id correlation_id request_id correlation traceparent
~ span trace instrument propagate telemetry downstream across_services
/ tracing otel telemetry
< metric

log logger structlog winston pino loguru slog log4j logback zap console_log print_statement println debug_output 日志
 ログ log_level syslog splunk kibana loki serilog loglevel
~ print debug verbose printf trace stdout diagnostic protokoll warn info
/ logger logging

sentry rollbar bugsnag crashlytics error_tracking error_reporting
~ crash_report capture noise
/ sentry

health_check healthcheck healthz liveness readiness readyz health_endpoint
~ probe health ping heartbeat alive
/ health healthz healthcheck

backup back_up pg_dump mysqldump disaster_recovery respaldo sauvegarde sicherung 备份 バックアップ
~ snapshot restore dump recover
$ pg_dump pg_restore mysqldump restic

ci github_action gitlab_ci circleci jenkins buildkite travis ci_cd continuous_integration 流水线 ci_job build_server
 azure_pipelines
~ pipeline workflow runner job matrix green build_fail nightly checks red_build rerun artifact step
$ gh_run gh_workflow
/ github_workflows gitlab_ci jenkinsfile circleci buildkite

terraform opentofu tofu terragrunt pulumi cloudformation cdk tfstate tfvars hcl iac infrastructure infra bicep
~ provision resource drift vpc subnet bucket aws provider module state plan apply
$ terraform tofu terragrunt pulumi cdk
/ .tf .tfvars .bicep terraform pulumi

aws ec2 rds ecs eks cloudwatch gcp gcloud azure cloud_resource cloud_run app_engine gke aks fargate
~ cloud lambda s3 sqs region instance bucket provision project account vm
$ aws gcloud az
< terraform

iam least_privilege arn service_account assume_role access_denied
~ policy role permission grant wildcard privilege 403 lambda
$ aws_iam
/ iam
< security terraform

s3 bucket presigned signed_url object_storage blob_storage gcs minio
~ storage blob download upload
$ aws_s3 gsutil
/ s3

serverless aws_lambda lambda_function cloud_function cold_start edge_function cloudflare_worker
~ lambda
$ serverless sam_deploy wrangler
/ serverless wrangler
< deploy

kubernetes k8s kubectl pod kustomize ingress statefulset configmap kubeconfig argocd daemonset hpa replicaset istio
 karpenter disruption_budget
~ cluster namespace manifest replica helm deployment oomkilled autoscale node sidecar probe service
$ kubectl kustomize kubectx k9s
/ k8s kubernetes kustomization manifests
< deploy

helm helmfile values_yaml helm_chart
~ chart
$ helm helmfile
/ helm charts
< deploy

docker dockerfile container dockerize containerize podman base_image docker_image multi_stage 容器 镜像 コンテナ
 distroless buildkit entrypoint ecr ghcr
~ image compose alpine layer registry volume stage slim base
$ docker_build docker_buildx docker_push podman_build
/ dockerfile containerfile dockerignore

docker_compose compose_file compose_up compose_down compose_yml
~ volume container stack
$ docker_compose
/ docker_compose compose_yml compose_yaml
< docker

dns cname route53 nameserver subdomain mx_record txt_record domain_name 域名
~ domain ttl record zone cloudflare
$ route53 dig nsupdate
/ dns route53
< terraform

tls ssl certificate cert certbot letsencrypt mtls x509 self_signed 证书 証明書 verify_false ca_bundle
 certificate_verification
~ https expire renew insecure handshake verification ca
$ certbot openssl
/ .pem .crt certs
< security

nginx reverse_proxy haproxy caddy traefik load_balancer envoy apache_config
~ proxy upstream 502 gateway vhost
$ nginx caddy haproxy
/ nginx caddyfile haproxy traefik

cdn cloudfront fastly cache_control etag edge_cache akamai varnish surrogate_key cache_busting content_hash
~ purge static_asset cloudflare static asset cached

ssh bastion scp rsync sudo systemd systemctl firewall iptables
~ server box vm host root remote daemon instance machine
$ ssh scp rsync sudo systemctl iptables ufw

ansible playbook puppet saltstack
~ provision inventory role
$ ansible
/ ansible playbook

cron crontab cronjob scheduled_job scheduled_task scheduler nightly every_night every_hour every_morning 定时任务 quartz
~ schedule periodic daily hourly weekly recurring every_day midnight beat every_minute every_week overnight
$ crontab
/ cron crontab scheduler

bash shell_script shellcheck pipefail posix sh_script powershell 脚本
~ script shell sh zsh
$ shellcheck chmod_x
/ .sh .bash .ps1

makefile make_target justfile taskfile cmake bazel
~ target build_system
$ cmake bazel
/ makefile justfile taskfile cmakelists

rm_rf delete_file deleting_files remove_file destructive irreversible delete_folder delete_directory
~ delete wipe purge nuke clean_up cleanup erase trash rm get_rid free_up
$ rm_rf rm_r

secret credential api_key apikey hard_code access_key private_key vault secret_key secreto credenciales 密钥 秘密鍵
 secret_manager client_secret sealed_secret doppler sops gitleaks
~ key token password hardcode leak rotate env dotenv connection_string clave chave sensitive
$ vault secretsmanager
/ secrets credentials .env .pem
< security

environment_variable env_var envvar dotenv env_file env_example process_env os_environ getenv 环境变量 環境変数
~ env configurable config configuration setting environment entorno variable override
/ .env env_example env_local

config configuration configure configurable config_file configuracion konfiguration 配置 設定 application_yml
 appsettings env_var
~ setting option toml yaml ini hardcode start_up startup default parameter

password bcrypt argon2 argon2id scrypt pbkdf2 passphrase contrasena senha passwort 密码 パスワード пароль
~ hash salt signup sign_up register credential reset strength
/ password
< authentication

authentication authenticate auth login log_in logged_in sign_in signed_in signin logout log_out sign_out oauth sso saml
 oidc jwt mfa 2fa two_factor auth0 okta keycloak autenticacion autenticacao anmeldung authentification 登录 认证
 ログイン 認証 pkce openid passkey webauthn totp second_factor devise nextauth clerk cognito lockout
~ session token cookie password signup sign_up 401 unauthorized bearer credential identity account sign user_account
/ auth authentication login signin oauth

jwt access_token refresh_token auth_token bearer localstorage httponly session_token cookie samesite keychain
~ token session remember_me persist storage signed_in logged_in
< authentication

authorization authz permission rbac acl access_control forbidden privilege admin_only permiso berechtigung 权限 権限
 idor ownership abac pundit casbin
~ role admin allowed restrict 403 policy owner manager grant only_admin access deny owns own_data can_see can_edit
 can_access visible member
/ permission authz rbac policies
< authentication

tenant multi_tenant multitenant tenancy row_level rls organization_id org_id 租户
~ organization org workspace isolation other_customer another_customer company leak
/ tenant

security vulnerability cve exploit owasp pentest advisory dependabot snyk insecure npm_audit seguridad sicherheit 安全
 漏洞
~ secure audit attack severity harden unsafe attacker untrusted malicious
$ npm_audit pnpm_audit pip_audit cargo_audit snyk trivy
/ snyk

sql_injection parameterized prepared_statement raw_sql bind_parameter placeholder_query raw_query sql_string
~ sql query injection concatenate interpolate where_clause user_input filter_by search_by
< database security

xss sanitize dompurify inner_html v_html cross_site csp rich_text raw_html user_html inline_script
~ html escape markdown untrusted user_content wysiwyg markup user_generated script_tag snippet
< security

cors cross_origin allow_origin preflight csrf same_origin
~ origin allowlist blocked
/ cors
< api security

ssrf user_supplied supplied_url link_preview unfurl
~ url link fetch paste download private_address
< security

upload attachment multipart file_upload 上传 アップロード subir hochladen
~ attach avatar photo mime virus file_size filename file_name resume document
/ upload

rate_limit ratelimit throttle 429 brute_force many_requests ddos 限流
~ abuse spam bot hammer flood quota burst captcha per_minute per_second excessive limit
/ throttle ratelimit rate_limit
< api

webhook hmac callback_url 回调
~ callback signature incoming notify event
/ webhook
< api

pii personal_data gdpr privacy ccpa hipaa phi anonymize redact personal_information sensitive_data erasure datenschutz
 lgpd 隐私 個人情報 coppa dsar subject_access data_retention
~ personal email_address phone_number mask retention forget consent sensitive ssn patient delete_account my_account
 ip_address birthdate user_data customer_data tracking

encrypt decrypt encryption crypto aes cipher kms md5 sha1 sha256 cifrar 加密 暗号 hashing hmac rsa
~ hash at_rest key signing sensitive plaintext
/ crypto encryption
< security

nonce unguessable csprng secure_random math_random reset_link reset_token otp invite_code verification_code magic_link
~ random token invite invitation generate one_time

audit_log audit_trail impersonate who_did who_changed 审计
~ audit admin compliance trail staff

database db postgres postgresql mysql sqlite mariadb sql psql supabase datenbank 数据库 データベース mssql oracle_db
 dbms aurora cockroachdb
~ table query column row schema orm select insert upsert join index record
$ psql mysql sqlite3 mongosh
/ .sql

migration alembic flyway liquibase makemigrations alter_table schema_change add_column new_column drop_column 迁移
 マイグレーション миграция ddl gh_ost goose schema_migration new_table create_table rename_column
~ column schema table downgrade foreign_key nullable not_null field database spalte columna coluna colonne 字段 alter
 index constraint
$ alembic makemigrations migrate migration flyway liquibase goose drizzle_kit
/ migrations migrate alembic schema_prisma
< database

create_index an_index database_index db_index missing_index composite_index unique_index concurrently query_plan
 explain_analyze seq_scan 索引
~ index slow_query lookup scan
< database performance

backfill data_migration bulk_update mass_update bulk_insert in_batches
~ batch populate million existing_rows bulk chunk all_existing rows
/ backfill
< database

orm sqlalchemy prisma drizzle typeorm sequelize hibernate activerecord active_record ecto gorm queryset entity_framework
 jpa jooq knex diesel sqlx sqlc efcore
~ model query relation repository entity lazy_loading join
$ prisma drizzle_kit
/ .prisma
< database

n_1 eager_load eagerly selectinload select_related prefetch_related joinedload dataloader many_queries
~ query relation preload per_row for_each selects association loop slow
< database performance

soft_delete deleted_at hard_delete tombstone
~ delete remove archive purge restore deactivate
< database

primary_key uuid ulid auto_increment foreign_key new_table create_table a_table table_name
~ table id serial schema entity identifier column
< database

transaction deadlock for_update row_lock isolation_level atomic optimistic_locking 事务 トランザクション upsert
 lost_update if_match
~ lock rollback consistent race concurrent simultaneously same_time overwrite
< database

read_replica replica replication olap
~ report aggregate analytics primary lag heavy
< database

connection_pool pgbouncer pool_size many_connections hikari hikaricp
~ pool connection exhausted timed_out
< database

mongodb mongo mongoose dynamodb firestore cassandra nosql dynamo couchdb cosmos
~ collection document scan
$ mongosh
< database

cache redis memcached memoize invalidate cache_key 缓存 キャッシュ кеш stampede lru cached_value
~ ttl stale expiry evict outdated old_value expire warm refresh
$ redis_cli
/ cache redis
< performance

elasticsearch opensearch elastic solr algolia meilisearch reindex full_text search_index typesense fuzzy_search fulltext
 lucene
~ search mapping analyzer relevance index typo synonym facet
/ elasticsearch elastic opensearch

seed_data seeder sample_data fake_data dummy_data demo_data test_data faker fixture factory_boy factory_bot
~ seed factory realistic fake dump populate sample
$ db_seed
/ seeds fixtures factories conftest
< test

money currency cent monetary price pricing decimal penny dinero precio dinheiro preco preis prix 金额 价格 金額
 bigdecimal minor_units
~ amount total rounding float dollar euro usd cost fee balance discount tax invoice charge subtotal refund tip pound gbp
 eur pay paid salary revenue wallet
/ money pricing currency

payment stripe paypal adyen braintree refund billing credit_card chargeback payout pago pagamento zahlung paiement
 remboursement reembolso 支付 退款 決済 card_number payment_method psp klarna mollie apple_pay storekit
~ charge checkout card subscription invoice pay purchase money decline visa buy transaction renewal
$ stripe
/ payment stripe billing
< money

idempotent idempotency deduplicate exactly_once double_charge 幂等
~ twice duplicate retry replay double repeat

tax vat gst iva mwst tva 税
~ rate invoice
/ tax vat
< payment money

invoice factura fatura rechnung facture 发票 請求書
~ receipt billing credit_note
/ invoice
< payment

discount coupon voucher promo promotion promo_code descuento cupom gutschein 优惠
~ sale percent_off offer
/ coupon discount promo
< payment money

inventory oversell oversold in_stock of_stock stock_level sku 库存 在庫
~ stock reserve warehouse quantity
/ inventory

timezone time_zone utc timestamp datetime dst daylight iso_8601 local_time tz zoneinfo zeitzone 时区 タイムゾーン epoch
 utcnow date_time monotonic
~ date time clock midnight hour dated offset created_at calendar fecha datum 时间 日付 duration elapsed expiry expire
 tomorrow yesterday day

date_fns dayjs luxon moment_js date_format format_date strftime date_picker relative_time 日期
~ date moment ago calendar

api endpoint rest_api restful route_handler controller http_handler api_route 接口 エンドポイント dto http_method
 api_endpoint
~ route handler request response rest get post patch payload backend resource url path status header client expose json
 201 404
/ api controllers endpoints routes

pagination paginate page_size infinite_scroll load_more next_page per_page paging 分页
~ cursor offset limit page at_once list_endpoint thousands list listing results
/ pagination
< api

error_response status_code problem_json error_code error_format http_status error_envelope error_body api_error
~ 400 404 409 422 500 error stack_trace response not_found bad_request
< api

backward_compatible backward_compatibility backwards_compatible breaking_change deprecate public_api api_version v1 v2
 兼容 sunset versioning
~ rename remove compatibility compatible field response client legacy contract break signature retire drop
< api

openapi swagger api_spec api_doc api_contract api_schema
~ endpoint spec sdk route document
/ openapi swagger
< api

graphql resolver apollo gql dataloader
~ mutation schema subscription relay
/ .graphql .gql graphql resolver
< api

protobuf proto grpc protoc thrift avro
~ rpc message buf
$ protoc buf
/ .proto
< api

http_request http_client http_call httpx axios aiohttp api_call third_party external_api external_service outbound
 outgoing okhttp resttemplate webclient urllib requests_get
~ fetch request call provider upstream vendor partner integrate integration rest_api timeout downstream client http
 webhook service

timeout time_out timed_out times_out deadline 超时 タイムアウト
~ hang forever stuck stall unresponsive

retry backoff jitter circuit_breaker transient tenacity 重试 リトライ reintentar
~ intermittent try_again attempt flaky 503 unreliable occasionally sometimes_fail resilient rejected down
/ retry

background_job background_task celery sidekiq bullmq resque job_queue task_queue worker_queue oban active_job enqueue rq
 dramatiq hangfire temporal_workflow
~ worker job queue background asynchronous task offload long_running later
$ celery sidekiq
/ celery jobs workers tasks_py

kafka rabbitmq sqs pubsub pub_sub nats kinesis message_queue event_bus dead_letter message_broker 消息队列 dlq
 domain_event outbox consumer_group event_sourcing amqp
~ topic consumer producer publish event broker subscribe emit partition listener message queue stream
$ kafka
/ kafka consumers

email mail smtp sendgrid mailgun mailer postmark newsletter unsubscribe correo courriel 邮件 メール ses mailchimp
 mailhog mailpit transactional_email
~ send notify inbox recipient digest template
/ mailer email

notification sms twilio push_notification text_message fcm apns 通知 短信 onesignal
~ notify text remind reminder alert push
/ notification sms

websocket socket socket_io sse server_sent realtime real_time live_update
~ reconnect heartbeat live disconnect subscribe
/ websocket socket

csv spreadsheet excel xlsx tsv 导出
~ export download import delimiter bom sheet
/ .csv

pdf weasyprint wkhtmltopdf reportlab
~ printable print receipt
/ pdf

json serialize serializer deserialize serde marshal pickle yaml 序列化 jackson gson
~ payload parse encode camel_case snake_case field dict

validation validate validator pydantic zod joi marshmallow user_input request_body validar 校验 验证 バリデーション
~ invalid input payload schema malformed required reject check constraint
/ validators

exception error_handling try_catch try_except bare_except swallow catch_block rescue rethrow handle_error 异常 例外
 stack_trace traceback runtime_exception unwrap
~ error catch throw raise crash panic fail fallback silently graceful ignore failure handler

error_message user_message
~ error wording friendly cryptic helpful

async asyncio await event_loop coroutine non_blocking tokio promise_all 异步 非同期 main_thread ui_thread anr dispatcher
 suspend_function
~ blocking promise concurrent thread freeze stall callback hang unresponsive background

concurrency race_condition mutex thread_safe multithread semaphore data_race goroutine 并发
~ thread lock parallel concurrent race simultaneous worker shared_state channel

performance optimize profiler profiling benchmark latency slow speed_up bottleneck sluggish flamegraph perf laggy
 rendimiento desempenho lento langsam 性能 优化 パフォーマンス hot_path hot_loop jmh p95 p99
~ fast faster speed profile throughput cpu takes_forever efficient lag quicker seconds takes_too speedup heavy
$ hyperfine py_spy bench
/ bench benchmarks

memory_leak of_memory oom heap_dump memory_usage valgrind 内存 retain_cycle weak_self deallocate dispose
~ memory leak ram allocation stream huge unsubscribe cleanup close
< performance

load_test stress_test k6 locust jmeter gatling 压测
~ concurrent_users traffic throughput
$ k6 locust jmeter wrk
< test

business_logic service_layer domain_layer clean_architecture hexagonal layering architecture separation_of 架构
 microservice monolith bounded_context
~ layer handler controller domain coupling boundary repository service module

dependency_injection constructor_injection autowired singleton global_state
~ inject bean container wire

circular_import import_cycle circular_dependency cyclic
~ circular cycle import

import_order absolute_import relative_import barrel default_export named_export path_alias wildcard_import isort
~ import export alias require

dependency new_package new_library npm_package npm_install pip_install package_manager lockfile lock_file dep
 dependencia abhangigkeit dependance 依赖 依存 lodash transitive
~ library package install lib crate gem sdk plugin libreria biblioteca bibliothek 安装 ライブラリ add_package module
 vendor pin
$ npm_install npm_i pnpm_add yarn_add bun_add uv_add pip_install poetry_add cargo_add go_get bundle_add composer_require
/ package_json requirements_txt pyproject cargo_toml go_mod gemfile

upgrade outdated renovate dependabot latest_version major_version bump 升级
~ latest version package dependency library
$ npm_update pnpm_up pnpm_update npm_outdated yarn_upgrade cargo_update bundle_update lock_upgrade ncu
< dependency

lockfile lock_file package_lock pnpm_lock yarn_lock uv_lock poetry_lock cargo_lock
/ .lock package_lock pnpm_lock
< dependency

npm pnpm yarn bun npx node_modules package_manager
~ install package dependency node
$ npm yarn npx
/ package_json
< dependency

pip uv poetry virtualenv venv conda pipenv pyproject requirements_txt
~ install package python dependency
$ pip pip3 poetry conda venv
< dependency python

node_version nvm nvmrc python_version pyenv asdf mise toolchain
~ lts runtime
$ nvm pyenv
/ nvmrc tool_versions python_version

monorepo turborepo nx lerna workspace_package
~ workspace
$ turbo nx lerna

licence license spdx copyright gpl licencia lizenz 许可证 ライセンス agpl copyleft
~ mit apache header open_source commercial
/ license
< dependency

generated_code generated_file codegen auto_generated autogenerated regenerate code_generation
~ generated generator stub
$ codegen
/ generated

vendored vendor patch_package
~ third_party upstream fork patch
/ vendor third_party
< dependency

test testing pytest jest vitest unittest rspec mocha junit phpunit tdd test_suite prueba teste 测试 テスト тест testcase
 xunit nunit minitest gtest test_case
~ spec suite assert assertion coverage failing passing red cover verify specs fixture
$ pytest jest vitest rspec phpunit npm_test pnpm_test yarn_test go_test cargo_test
/ test spec conftest

mock stub monkeypatch test_double msw nock cassette vcr testcontainers wiremock モック
~ fake spy patch unit_test integration_test isolate
/ mocks cassettes
< test

flaky flake flakiness intermittent nondeterministic wait_for quarantine
~ sleep sometimes randomly timing delay occasionally unstable rerun fails retry order passes_locally
< test

failing_test test_fail broken_test skip_test xfail disable_test tests_pass red_test
~ skip green failing red passing suite
< test

e2e to_end playwright cypress selenium puppeteer browser_test locator testid test_id detox appium capybara
~ selector browser headless flow journey
$ playwright cypress
/ e2e playwright cypress
< test

snapshot_test golden_file visual_regression update_snapshot snapshot insta chromatic percy
~ golden baseline screenshot visual
$ update_snapshot insta
/ .snap snapshots golden
< test

coverage codecov uncovered untested 覆盖率
~ threshold cover
$ cov coverage
/ coveragerc codecov
< test

bug bugfix regression reproduce repro defect fehler bogue 缺陷 バグ
~ crash broken wrong fails glitch debug incorrect not_working crashes error

lint linter eslint ruff flake8 pylint clippy rubocop golangci biome noqa stylelint ktlint detekt checkstyle swiftlint
~ warning suppress silence disable rule
$ eslint ruff_check flake8 pylint clippy rubocop golangci lint
/ eslintrc eslint

formatter prettier gofmt rustfmt formatting_rule reformat indentation indent line_length code_style autoformat 格式化
 ktlint spotless clang_format editorconfig
~ format black whitespace tabs semicolon quotes tidy fmt style
$ prettier black gofmt fmt ruff_format

type_hint type_annotation mypy pyright typing type_error type_check typecheck tsc ts_ignore type_ignore as_any untyped
 type_safe 类型 non_null typeddict
~ type annotate cast any strict generic interface undefined assertion unknown
$ mypy pyright tsc typecheck

naming naming_convention camel_case snake_case kebab_case pascal_case variable_name abbreviation 命名
~ rename name called prefix identifier suffix variable boolean

refactor clean_up cleanup restructure dead_code tech_debt duplication refactorizar refatorar 重构 リファクタ unused_code
 comment_out commented_out
~ tidy simplify extract duplicate unused reorganize split messy unrelated remove obsolete abstraction abstract reuse

docstring jsdoc javadoc rustdoc doc_comment godoc tsdoc code_comment inline_comment commented_out 注释 コメント kdoc
 xmldoc
~ comment document comentario kommentar commentaire public_method explain
< documentation

todo fixme
~ later placeholder follow_up

documentation docs doc readme mkdocs sphinx docusaurus tutorial documentacion documentacao dokumentation 文档
 ドキュメント help_article help_center help_centre knowledge_base user_guide faq
~ document guide markdown manual write_up wiki md how_to article help page
$ mkdocs sphinx
/ docs readme .mdx .rst

adr architecture_decision design_doc rfc decision_record
~ decision decided rationale tradeoff proposal
/ adr decisions rfcs
< documentation

diagram mermaid plantuml flowchart graphviz uml drawio
~ draw sketch visualize
/ .mmd .puml .drawio
< documentation

copywriting microcopy wording spelling tone_of sentence_case title_case british_english marketing_copy blog_post 文案
 inclusive_language
~ copy tone heading headline spell text announcement tagline voice title label message jargon

support_ticket zendesk intercom customer_reply customer_support helpdesk
~ complaint apologize reply customer

cli command_line argparse typer cobra clap subcommand exit_code 命令行
~ flag click argument stderr option stdout
/ cli

dev_server development_server localhost npm_run hot_reload runserver
~ port locally spin_up start serve restart vite
$ run_dev pnpm_dev yarn_dev runserver

temp_file temporary_file scratch_file tempfile throwaway scratch_script
~ tmp temp temporary scratch one_off

file_path pathlib os_path path_separator filesystem path_traversal file_name filename
~ path directory folder windows file

regex regexp regular_expression re2 redos 正则 正規表現
~ pattern backtrack match

unicode utf_8 utf8 encoding charset mojibake 编码 文字化け
~ accent emoji garbled ascii

phone_number e_164 libphonenumber mobile_number telephone 手机号 電話番号
~ phone

postgis geospatial latitude longitude geocode haversine gps geojson geolocation mapbox
~ distance coordinate nearest nearby radius km miles map location
/ geo

ui frontend front_end user_interface ux component interfaz oberflache 前端 界面 画面
~ page screen button widget view layout tile card panel sidebar nav menu banner dropdown tab header footer

react jsx tsx use_effect use_state react_hook next_js nextjs server_component
~ component hook props render rerender mount key list child state
/ .tsx .jsx
< ui

vue nuxt pinia composition_api composable
/ .vue
< ui

angular rxjs ngrx ngmodule onpush ng_module
~ observable subscribe pipe directive
$ ng
< ui

svelte sveltekit
/ .svelte
< ui

css tailwind stylesheet scss sass styled_component inline_style styling class_name restyle 样式 スタイル bem css_module
~ style padding margin spacing font rounded border shadow layout flex align color hover important selector width height
/ .css .scss .less tailwind
< ui

color design_token palette dark_mode dark_theme hex theme farbe couleur 颜色
~ blue red green grey gray purple orange background lighter darker contrast brand shade paler pale dark light
/ theme .css .scss
< ui css

design_system component_library shadcn mui material_ui radix chakra storybook shared_component
~ component button dropdown variant story widget
$ storybook
/ stories storybook
< ui

accessibility a11y accessible aria screen_reader wcag alt_text voiceover keyboard_navigation accesibilidad 无障碍
 semantic_html touch_target tab_index tabindex h1 focus_ring
~ keyboard focus contrast button icon label blind tab_order clickable div heading link
/ .tsx .jsx .vue .svelte .html
< ui

i18n internationalization localization localize translate translation translator locale l10n gettext i18next user_facing
 multilingual traduccion traducao ubersetzung traduction 国际化 翻译 翻訳
~ language french german spanish japanese english label text string wording copy plural placeholder sentence
 international
/ locales i18n translations .po
< ui

rtl to_left arabic hebrew bidi logical_properties
~ mirror direction
< css

react_query tanstack_query swr use_query data_fetching fetch_data server_data server_state rtk_query
~ fetch refetch load mount use_effect api

redux zustand mobx jotai recoil state_management global_state client_state pinia vuex
~ store state slice reducer context
/ redux slice reducers

form formik hook_form form_field formulario formular formulaire 表单 フォーム
~ field input submit checkbox dropdown validation signup
/ form
< ui

next_image img photo picture thumbnail webp srcset jpeg png imagen imagem 图片 画像
~ image hero banner logo avatar alt

icon svg lucide heroicons fontawesome 图标 アイコン
~ glyph emoji logo
/ .svg icons
< ui

bundle_size code_splitting lazy_load tree_shaking webpack lighthouse web_vitals first_load dynamic_import
~ bundle kb javascript heavy vite chunk page_load script defer
/ webpack vite_config
< performance

modal dialog popup pop_up popover lightbox 弹窗 モーダル
~ overlay confirmation drawer
/ modal dialog
< ui

responsive breakpoint mobile_first media_query viewport small_screen on_mobile on_phones 响应式
~ mobile phone tablet overflow px narrow
< ui css

animation animate reduced_motion framer keyframe 动画 アニメーション
~ transition fade slide motion bounce easing
< ui css

skeleton spinner loading_state empty_state loading_indicator shimmer
~ loading placeholder blank loader
< ui

virtualize virtual_list virtual_scroll long_list windowing
~ scroll janky rows thousands
< performance

toast snackbar flash_message
~ notification banner success
< ui

debounce autocomplete typeahead keystroke search_box search_bar search_input
~ typing throttle search

seo sitemap meta_tag open_graph canonical meta_description structured_data search_engine json_ld schema_org
~ google ranking crawl landing marketing slug title
/ sitemap robots_txt

analytics mixpanel amplitude posthog google_analytics gtag tracking_plan tracking_pixel tracking_event 埋点
~ track pixel funnel event segment conversion telemetry measure click
/ analytics

consent cookie_banner opt_in opt_out
~ tracking pixel cookie analytics

chart recharts d3 plotly matplotlib chart_js visualization plot grafico 图表 グラフ
~ graph axis dashboard histogram legend
/ chart

redirect permalink 301 old_url
~ url slug moved route rename link

safari firefox browser_support polyfill caniuse browserslist cross_browser
~ browser chrome

ios iphone ipad xcode swiftui uikit cocoapods testflight user_defaults storekit objective_c
~ swift apple mobile app
$ xcodebuild pod_install
/ .swift ios

swift swiftui guard_let force_unwrap
$ swift
/ .swift

android jetpack apk kotlin play_store proguard r8 anr
~ mobile activity fragment gradle app
$ adb
/ android .kt

react_native expo flutter dart mobile_app
~ mobile native phone
$ expo flutter eas
/ .dart

app_store testflight play_store fastlane build_number
~ beta tester submit
$ fastlane eas_submit
< release

offline no_signal airplane_mode service_worker no_connection 离线 pwa precache workbox
~ connectivity sync reconnect network

deep_link universal_link app_link url_scheme
~ link

python pythonic pep8 dataclass f_string
~ py dict
/ .py

django drf manage_py
$ manage_py django_admin
< python

fastapi flask starlette uvicorn
< python

typescript tsconfig ts tsc
~ interface
/ .ts .tsx

javascript js esm commonjs nodejs node_js
/ .js .mjs .cjs

golang goroutine go_mod gofmt in_go go_code go_service
~ defer
$ go_build go_test go_run go_vet
/ .go

rust cargo clippy crate rustc borrow_checker
~ unwrap lifetime trait
$ cargo
/ .rs

cpp smart_pointer unique_ptr shared_ptr raii malloc segfault
~ pointer cmake
/ .cpp .cc .hpp .cxx

java spring_boot maven gradle jvm lombok jpa autowired
~ spring bean jar
$ mvn gradle gradlew
/ .java

csharp dotnet nuget linq asp
$ dotnet
/ .cs .csproj

ruby rails gemfile rubocop
~ gem
$ rails rake
/ .rb .erb

php laravel symfony eloquent wordpress
$ artisan composer
/ .php

elixir phoenix ecto liveview
$ mix
/ .ex .exs

firmware microcontroller isr interrupt rtos esp32 stm32 arduino gpio
~ embedded flash sensor uart
/ firmware .ino

solidity smart_contract reentrancy mainnet ethereum
~ wallet gas
$ forge hardhat
/ .sol

unity godot unreal game_loop prefab shader
/ .gd .unity .shader

notebook jupyter ipynb colab nbstripout
~ cell kernel
$ jupyter
/ .ipynb

pandas dataframe polars numpy iterrows vectorize df pyspark
~ groupby parquet series column row
< python

machine_learning ml training pytorch tensorflow sklearn scikit hyperparameter mlflow wandb fine_tune classifier epoch
 训练 xgboost lightgbm model_weights
~ train model accuracy dataset checkpoint experiment predict feature loss inference baseline label
$ train_py torchrun mlflow
/ train_py

random_seed reproducible reproducibility deterministic
~ seed random different_result each_time

data_leakage test_set training_set validation_set holdout cross_validation train_test overfit
~ split scaler fit evaluate leakage
< machine_learning

gpu cuda slurm vram a100 h100
~ cluster train
$ sbatch srun nvidia_smi torchrun
< machine_learning

llm gpt openai anthropic system_prompt prompt_template langchain chatbot rag embedding 提示词 プロンプト language_model
 chatgpt gemini max_tokens ai_assistant
~ prompt claude eval completion hallucinate ai model summarize
/ prompts llm

dbt data_warehouse snowflake redshift mart looker metabase tableau metrics_layer
~ warehouse incremental dashboard report
$ dbt
/ dbt marts
< airflow

bigquery bq athena full_scan partition_column
~ partition warehouse scan
$ bq

airflow dag dagster prefect etl data_pipeline elt
~ pipeline ingest orchestrate backfill daily load job partition
$ airflow dagster
/ dags airflow

scrape scraper crawl crawler robots_txt scrapy beautifulsoup 爬虫
~ spider user_agent
$ scrapy
/ scraper crawler spiders

main_branch master_branch to_master protected_branch default_branch to_main on_main
~ main master trunk
$ git_commit git_add git_push

git_config user_email gpg signed_commit git_identity
~ author signing
$ git_config
< commit

codeowners sign_off approval approver
~ approve owner
/ codeowners
< pr

screenshot screen_recording screencast 截图
~ gif capture visual

code_smell guard_clause early_return nested_if nesting cyclomatic else_branch ternary conditional
~ nested flatten complexity readable branching ifs
< refactor

magic_number named_constant magic_string
~ constant literal hardcode hard_code

helper utility util reinvent
~ reuse duplicate existing shared common
/ utils helpers

long_function long_file file_size file_length god_class god_object
~ split too_long too_big huge break_up lines
< refactor

immutable immutability mutate mutable readonly side_effect pure_function data_class
~ frozen const in_place record copy

null nullable nil undefined null_check optional_chaining nullpointer none_type optional_type
~ optional missing unwrap empty none

enum enumeration union_type literal_type
~ status constant variant

inheritance subclass base_class mixin abstract_class superclass
~ composition extend override inherit

fallback fall_back default_value silently
~ default degrade

shim compatibility_layer legacy deprecated
~ alias old obsolete

keyword_argument kwargs positional named_argument function_signature options_object
~ argument parameter param signature

debugger breakpoint pdb pry console_log dbg debug_print debug_statement
~ debug print

middleware interceptor
~ handler chain
/ middleware
< api

plugin extension_point addon
~ extension hook
/ plugins

pkill killall sigterm sigkill sigint pid graceful_shutdown zombie kill_process
~ kill process terminate shutdown signal restart port hung stop
$ kill pkill killall lsof

subprocess shell_true child_process os_system popen command_injection shell_out eval
~ exec spawn shell invoke external_program command

sudo global_install install_globally homebrew brew apt system_package
~ install globally root machine
$ sudo brew apt install_g

cross_platform line_ending crlf symlink wsl on_windows macos portable portability
~ windows linux mac platform
/ gitattributes

arm64 amd64 aarch64 x86 apple_silicon multi_arch cross_compile
~ arm m1 m2 architecture platform

disk disk_space no_space logrotate enospc
~ space storage full retention rotate

vpn vpc security_group public_ip private_network subnet firewall tailscale wireguard
~ expose port network internet internal ingress
< terraform

data_residency aws_region eu_west eu_central us_east us_west multi_region
~ region europe eu

cloud_cost finops monthly_cost instance_type instance_size
~ cost expensive spend cheaper bill budget provision
< terraform

autoscale autoscaler scale_up scale_out scale_down replica_count
~ scale capacity traffic
< deploy

maintenance_window status_page maintenance_mode downtime
~ maintenance announce offline

heroku dyno procfile
$ heroku
< deploy

vercel netlify preview_deploy
$ vercel netlify
< deploy

firebase firestore supabase
$ firebase supabase
/ supabase firebase

key_rotation rotate_key leaked revoke compromised
~ leak rotate exposed token key accidentally
< security

session_timeout session_expire idle_timeout inactivity logged_out signed_out
~ session expire idle
< authentication

signup sign_up registration onboarding create_account new_account 注册
~ register account invite welcome
< authentication

password_reset forgot_password reset_password account_recovery
~ forgot reset
< authentication

open_redirect return_to return_url redirect_url redirect_uri
~ redirect
< security

mass_assignment strong_parameters permitted unpermitted whitelist allowlist
~ permit param attribute

iframe embed_code
~ embed widget sandbox

security_header hsts csp content_security clickjacking helmet
~ header inline_script
< security

xml xxe soap xsd xpath xslt
/ .xml .xsd

zip tarball unzip gzip unpack decompress
~ archive extract compress tar
$ unzip tar

parser parsing lexer tokenizer grammar ast
~ parse syntax
/ parser lexer grammar

importer bulk_import data_import csv_import ingest ingestion 导入
~ import csv load rows

dry_run
~ preview bulk destructive

dedupe duplicate_record merge_duplicate deduplication
~ duplicate merge combine twice

jsonb json_column json_blob
~ metadata blob column
< database

foreign_key cascade referential unique_constraint check_constraint belongs_to has_many
~ constraint association relation relationship belong reference orphan
< database

stored_procedure materialized_view database_trigger plpgsql
~ trigger view procedure
< database

sharding shard partitioning
~ partition
< database

truncate_table drop_table db_reset drop_database reset_database delete_from
~ wipe reset truncate drop
$ dropdb db_reset migrate_reset db_drop
< database

sql_query select_star cte subquery slow_query where_clause left_join sql
~ query join select fetch
/ .sql
< database

callback after_create after_save before_save lifecycle_hook post_save
~ signal observer hook

state_machine status_transition
~ status transition state lifecycle

property_based fuzz fuzzing hypothesis quickcheck proptest
~ edge_case thorough
< test

contract_test pact consumer_driven
~ contract
< test

integration_test smoke_test acceptance_test
/ integration
< test

assertion assert
~ expect
< test

font typography typeface font_size rem line_height 字体
~ px bold text_size heading italic text_is
/ fonts
< ui css

z_index stacking_context zindex
~ behind overlap on_top overlay underneath sticky
< ui css

flexbox css_grid spacing padding gutter
~ margin gap layout align grid px center
< ui css

tooltip hover
~ popover hint
< ui

hotkey keybinding keyboard_shortcut ctrl cmd 快捷键
~ shortcut press keyboard

button cta 按钮 ボタン
~ click
< ui

data_table datagrid data_grid sortable 表格
~ table grid sort filter column
< ui

query_string query_param url_param search_params
~ url filter shareable

router routing navigation navbar breadcrumb back_button scroll_position history_api
~ route navigate link menu back tab
/ router
< ui

unsaved autosave auto_save dirty_state beforeunload
~ draft lose leave

confirmation confirm_dialog
~ confirm delete destructive irreversible

ssr hydration server_side use_client server_component server_action
~ window prerender

rerender re_render use_memo use_callback memoization
~ render memo
< performance

error_boundary white_screen
~ crash fallback

drag_drop and_drop draggable dnd sortable_list
~ drag reorder

wysiwyg text_editor tiptap prosemirror quill contenteditable markdown
~ editor

number_format to_fixed thousands_separator decimal_places intl
~ percent percentage decimal format

plural singular pluralize icu
~ count

print_stylesheet printout printer printable a4
~ print paper

email_template mjml html_email
~ outlook

slack discord teams_channel chatops
~ channel bot ping post
/ slack

calendar ical rrule caldav recurring recurrence 日历
~ repeat outlook weekly event meeting schedule
/ calendar

appointment booking reservation time_slot reschedule 预约 予約
~ book slot availability schedule cancel
/ booking appointment

subscription free_trial trial renewal proration prorate downgrade paywall entitlement dunning subscriber
 recurring_billing grace_period
~ plan tier upgrade cancel seat premium expire membership monthly annual
/ subscription
< payment

cart basket checkout 购物车
~ order purchase
/ cart checkout
< payment

shipping shipment carrier parcel fulfilment fulfillment courier envio versand livraison 物流 配送
~ delivery ship tracking_number warehouse
/ shipping

ledger double_entry accounting journal_entry reconcile reconciliation bookkeeping
~ balance debit credit transfer wallet
/ ledger
< payment money

exchange_rate multi_currency forex fx
~ currency convert euro usd yen
< payment money

kyc aml fraud sanction pci card_number cvv
~ suspicious compliance card
< payment

postal_code postcode zip_code street_address mailing_address shipping_address 地址 住所
~ address country

first_name last_name surname full_name given_name family_name 姓名
~ display_name

birthday birthdate of_birth dob
~ age birth how_old

medication dosage dose drug prescription pharmacy
~ medicine mg

hipaa fhir hl7 ehr emr medical_record clinical patient
~ doctor hospital clinic nurse diagnosis health

unit_conversion si_units metric_units imperial kilogram
~ unit convert meters grams celsius

barcode qr qr_code ean upc
~ scan scanner label

ocr tesseract textract
~ scanned extract_text

video ffmpeg transcode hls codec webrtc 视频 動画 bitrate subtitle drm playback autoplay
~ stream recording mp4 player episode movie trailer
$ ffmpeg

audio sound_effect sfx mute microphone 音频 loudness lufs
~ sound music volume play loud louder quiet

image_processing resize_image thumbnail exif imagemagick pillow
~ resize crop compress image photo

fps frame_rate framerate delta_time per_frame every_frame
~ frame tick movement physics stutter

texture sprite mesh shader particle atlas
~ asset render

gamepad joystick input_map key_code
~ controller controls

multiplayer netcode matchmaking
~ lobby player

bluetooth ble mqtt iot zigbee
~ sensor device battery pair

ota the_air bootloader
~ firmware flash

battery wake_lock background_fetch power_consumption
~ drain power

camera location_access runtime_permission permission_prompt
~ permission microphone gps

electron tauri desktop_app ipc
~ desktop

browser_extension chrome_extension content_script
~ manifest

wasm webassembly ffi bindings pyo3
/ .wasm

statistic statistical statistically p_value confidence_interval significance sample_size regression_analysis
~ significant variance correlation experiment

latex bibtex citation cite bibliography manuscript
~ paper reference thesis
$ pdflatex latexmk
/ .tex .bib

presentation slide_deck powerpoint keynote pptx
~ slide deck talk
/ slides .pptx

blog blog_post press_release social_media tweet
~ article post announce
/ blog

emoji emoticon em_dash

code_example code_sample code_snippet doctest
~ example snippet
/ examples
< documentation

contributing contributor open_source cla
/ contributing

moderation profanity abusive spam
~ report ban

recommendation recommender personalization
~ suggest ranking
< machine_learning

vector_database pgvector pinecone embeddings semantic_search
~ similarity chunk retrieval
< llm

mcp tool_call function_calling subagent
~ agent tool
/ mcp
< llm

parquet spark databricks delta_lake iceberg data_lake
~ partition
$ spark_submit
/ .parquet
< airflow

nix nixos flake_nix devcontainer
$ nix
/ .nix devcontainer

compiler compile rebuild build_error linker 编译
~ build warning
$ run_build

curl wget httpie
~ download
$ curl wget

markdown mdx
~ md heading link
/ .md .mdx
< documentation

boolean bool true_false
~ flag

sftp ftp file_transfer
~ upload partner drop
$ sftp

polling long_poll set_interval poll
~ interval refresh every_second

streaming backpressure chunked in_memory
~ stream large huge chunk memory

optimistic_update optimistically
~ instantly like toggle

interactive watch_mode pager tty
~ prompt hang watch

port localhost eaddrinuse
~ listen bind address_in
"""
