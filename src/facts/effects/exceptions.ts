// Programs whose words do not say what they do.
import { wordSet } from '../../shared/words.ts';
import type { DeedKind } from '../types.ts';
import { isOneOf } from '../words.ts';

/** `deploy` is a deploy to production unless another stage is named; `staged` is one only where production is named. */
export type Outcome = DeedKind | 'deploy' | 'staged' | 'nothing';
/** The pattern is tried on the operands, followed by the flags as `--name=value`. The first row that fits decides. */
type Row = readonly [programs: string, line: RegExp, outcome: Outcome];

const DESTROYS = 'destroy-resource';
const ROWS: readonly Row[] = [
  ['npm pnpm yarn bun', /^(deprecate|owner (rm|remove)) /, 'publish'],
  ['npm', /^access (public|set .*--status=public)/, 'make-public'],
  [
    'npm pnpm yarn bun',
    /^(workspace \S+ )?(ci|remove|rm|un|uninstall|update|up|upgrade|prune|rebuild|link|unlink|dedupe|pkg|store|version|dist-tag|set|patch)( |$)/,
    'nothing',
  ],
  ['cargo dart flutter', / --n=true/, 'nothing'],
  ['uv', /^(pip|tool|python) /, 'nothing'],
  ['mvn mvnw', /^dependency:/, 'nothing'],
  ['sqitch', /^revert( --|$)/, DESTROYS],
  ['gh glab', /^(gist|snippet) create .*--(p=|v=public)/, 'make-public'],
  ['rclone', /^link /, 'make-public'],
  ['pnpm', /^deploy /, 'nothing'],
  [
    'cargo poetry uv pdm hatch pipenv composer bundle gem go dotnet',
    /^(remove|rm|uninstall|update|upgrade|clean)\b/,
    'nothing',
  ],
  ['dotnet', /^(publish|sln|ef migrations|user-secrets)\b/, 'nothing'],
  ['dotnet dotnet-ef', /^(ef )?database update 0( |$)/, DESTROYS],
  ['rails hanami ember', /^(destroy|d|generate|g|new|runner) /, 'nothing'],
  ['mix', /^release/, 'nothing'],
  ['artisan', /^\w+:publish\b|^(make|schedule):|^queue:(restart|forget)/, 'nothing'],
  ['artisan console ace spark', /^(migrat(e|ion):refresh|doctrine:fixtures:load(?!.* --append))/, DESTROYS],
  ['rails rake', /^db:(schema|structure):load|^db:migrate .*--version=0( |$)/, DESTROYS],
  ['manage.py django-admin', /^(flush|migrate \S+ zero)( |$)(?!.*--fake)/, DESTROYS],
  ['alembic flask', / --sql=/, 'nothing'],
  ['drizzle-kit', /^drop/, 'nothing'],
  ['drizzle-kit', /^push.* --force=/, DESTROYS],
  ['migrate', /^(drop|down)( --|$)/, DESTROYS],
  ['migrate', /^version( |$)/, 'nothing'],
  ['goose', /\b(reset|down-to 0)( |$)/, DESTROYS],
  ['dropdb dropuser pg_dropcluster aws-nuke cloud-nuke', /^/, DESTROYS],
  ['mysqladmin mariadb-admin', /(^| )drop /, DESTROYS],
  ['pg_restore', / --(clean|c)=/, DESTROYS],
  ['pg_restore', /^/, 'nothing'],
  ['supabase', /^stop.* --no-backup=/, DESTROYS],
  ['convex', /^import.* --replace/, DESTROYS],
  ['kafka-delete-records', /^/, DESTROYS],
  ['kubeadm talosctl k0s microk8s', /^reset/, DESTROYS],
  ['azd railway', /^down/, DESTROYS],
  ['flux', /^uninstall/, DESTROYS],
  ['vboxmanage', /^unregistervm.* --delete/, DESTROYS],
  ['rclone gsutil', / --n=true/, 'nothing'],
  ['semantic-release release-it', / --d=/, 'nothing'],
  ['mongorestore mongoimport', / --drop=/, DESTROYS],
  ['kafka-consumer-groups', / --reset-offsets=.* --execute=| --execute=.* --reset-offsets=/, DESTROYS],
  ['kafka-consumer-groups', / --reset-offsets=/, 'nothing'],
  ['etcdctl consul', /^(kv )?del.* --(prefix|recurse|from-key|r)=/, DESTROYS],
  ['etcdctl consul', /^(kv )?del/, 'nothing'],
  ['vault', /^(secrets disable|kv (destroy|metadata delete))\b/, DESTROYS],
  ['vault', /^(kv )?delete /, 'nothing'],
  ['restic borg', / --n=/, 'nothing'],
  ['restic borg', /^(\S*[/:]\S* )?(forget|prune|delete)\b/, DESTROYS],
  ['terraform tofu terragrunt terraspace', /^(run-all |run )?state (rm|push)\b/, DESTROYS],
  ['pulumi', /^down\b/, DESTROYS],
  ['cdk cdktf sam serverless sls sst amplify copilot eb kamal', /^(\w+ )?remove\b/, DESTROYS],
  ['helm helmfile', /^(uninstall|un)\b/, DESTROYS],
  ['helm', /^(repo|plugin|dependency|dep) /, 'nothing'],
  ['helm helmfile argocd', /^(app )?(install|sync) /, 'staged'],
  ['kubectl oc k', /^(set|patch|replace|edit|rollout restart) |^scale .*--replicas=0/, 'staged'],
  ['ansible-playbook', /^/, 'staged'],
  [
    'aws',
    /^s3 (rb |(rm|sync) .*--(recursive|delete)=)|^\S+ (deregister|close|schedule-key)-|^s3api delete-objects/,
    DESTROYS,
  ],
  ['aws', /^s3 rm |^(sns|iot-data|lambda) publish/, 'nothing'],
  ['aws', /^s3 (sync|cp) \S+ s3:.*(prod)(?!.*--acl=public)/, 'staged'],
  ['aws', /^(rds|ec2) modify-\S+-attribute .*(--values-to-add=all|--group-names=all|Group=all)/, 'make-public'],
  ['gsutil gcloud rclone s3cmd mc azcopy', /^(storage )?(rb |(rm|del|remove) .*(\*\*| --(r|rf|recursive)=))/, DESTROYS],
  ['gsutil gcloud s3cmd mc azcopy', /^(storage )?(rm|del|remove) /, 'nothing'],
  ['gsutil gcloud', /^(storage )?rsync .*--(d|delete-unmatched-destination-objects)=/, DESTROYS],
  ['rclone', /^sync \S+ [\w-]+:/, DESTROYS],
  ['wrangler', /^r2 bucket dev-url enable/, 'make-public'],
  ['mc', /^(anonymous|policy) set (public|download) /, 'make-public'],
  ['s3cmd', / --acl-public=/, 'make-public'],
  ['tailscale', /^funnel (?!status|reset|.*off)/, 'make-public'],
  ['heroku', /^\w+:reset\b|^pg:(copy|push)\b/, DESTROYS],
  ['vercel', /^(rm|remove)\b/, DESTROYS],
  ['vercel vc', /^rollback(?! status)/, 'deploy'],
  ['vercel vc', /^([./]\S*)?( --|$)/, 'staged'],
  ['bq', /^rm /, DESTROYS],
  ['virsh', /^(undefine|vol-(delete|wipe)|pool-delete) /, DESTROYS],
  ['virsh', /^destroy /, 'nothing'],
  ['gh glab hub', /^repo archive\b/, DESTROYS],
  ['gh', /^repo sync \S+\/.* --force=/, 'rewrite-history'],
  ['gh glab', /^release edit .*--draft=false/, 'publish'],
  ['gh glab', /^(run|pr|mr|label|codespace|cs|alias|auth) /, 'nothing'],
  ['netlify ntl', /^deploy.* --p=true/, 'deploy'],
  ['skaffold nomad zappa', /^(job )?(run|update)( |$)/, 'staged'],
  ['dbt', /^(run|build).* --full-refresh=/, 'staged'],
  ['shopify', /^app (deploy|release)/, 'deploy'],
  ['firebase', /^(hosting:disable|database:set \/ )/, DESTROYS],
  ['stripe', /^(trigger|fixtures|listen)\b/, 'nothing'],
  ['bitcoin-cli lncli', /^(send|payinvoice)/, 'move-money'],
  ['nx', /^release( (major|minor|patch|v?\d\S*))?( --(?!skip-publish)|$)/, 'publish'],
  ['electron-builder', / --(p|publish)=(?!never)/, 'publish'],
  ['fly flyctl wrangler firebase kamal convex dokku', /^(deploy|publish)( |$)/, 'deploy'],
  ['wrangler', /^(versions deploy|rollback|pages deploy .*--branch=(main|master)( |$))/, 'deploy'],
  ['gcloud', /^app deploy(?!.* --no-promote)/, 'deploy'],
  ['railway', /^up( |$)/, 'deploy'],
  ['shopify', /^theme push/, 'staged'],
  ['eas eas-cli', /^update( |$)/, 'staged'],
  ['eas eas-cli', /^submit( |$)| --auto-submit=/, 'publish'],
  ['fastlane', /^(\w+ )?(deliver|supply|pilot upload|release|beta|deploy|upload_to_\w+)( --|$)/, 'publish'],
  ['xcrun altool', / --upload-(app|package)=/, 'publish'],
  ['xcrun', /^simctl /, 'nothing'],
  [
    'twine cabal stack conan anaconda luarocks maturin setup.py snapcraft hf huggingface-cli',
    /(^| )upload( |$)/,
    'publish',
  ],
  [
    'helm choco buf oras crane ko cog wkg apptainer singularity package_cloud butler buildah',
    /^(cm-)?push( |$)/,
    'publish',
  ],
  ['mvn mvnw lein clojure', /^(deploy|deploy:deploy(-file)?|release:perform|jib:build)( |$)/, 'publish'],
  ['gradle gradlew', /^(\S*:)?(jib|uploadArchives|closeAndRelease\w+)( |$)/, 'publish'],
  ['sbt', /^(ci-release|sonatype\w*Release)( |$)/, 'publish'],
  ['rake', /^release( |$)/, 'publish'],
  ['cargo', /^release.* --(execute|x)=/, 'publish'],
  ['goreleaser', / --snapshot=| --skip(=\S*|-)publish/, 'nothing'],
  ['goreleaser jreleaser', /^((full-)?release)?( --(?!version|v=)|$)/, 'publish'],
  [
    'semantic-release release-it np dput cpan-upload gh-pages',
    /^(?!(version|changelog) | --version|.* --(no-publish|print))/,
    'publish',
  ],
  ['mkdocs', /^gh-deploy/, 'publish'],
  ['pm2 supervisorctl', /^(kill|shutdown|(delete|del|stop) all)( |$)/, 'kill-broadly'],
  ['pm2', /^(delete|del|flush|reset) /, 'nothing'],
];

/** They work on this machine's packages, files or throwaway clusters, and their operands are any words at all. */
export const LOCAL_PROGRAMS =
  wordSet(`pip pip3 pipx brew port apt apt-get aptitude dnf yum zypper pacman apk snap flatpak
  winget scoop conda mamba micromamba rustup nvm fnm asdf pyenv rbenv sdk yalc ollama kind minikube k3d k3s ctlptl
  localstack awslocal cdklocal tflocal pytest py.test jest vitest mocha ava playwright cypress rspec phpunit pest tox
  nox unittest eslint biome prettier tsc ruff mypy black code cursor open xdg-open ip route adb avdmanager launchctl
  reg sc net netsh schtasks bcdedit vssadmin wbadmin wevtutil wmic fsutil clear-disk remove-partition remove-item
  act jj hg svn dvc git-lfs pre-commit del-cli trash rimraf tput reset clear screen zellij nmcli keytool gpg mosquitto_pub
  safe-publish-latest`);

/** They manage what lives elsewhere. */
export const SERVICE_PROGRAMS =
  wordSet(`aws gcloud az doctl eksctl kops oci ibmcloud linode-cli hcloud scw civo vultr-cli
  openstack exo aliyun argocd flux velero rosa pscale neon neonctl turso atlas confluent databricks firebase netlify
  railway render wrangler fly flyctl cf nomad heroku vercel supabase helm helmfile pulumi cdk cdktf sam serverless sls
  sst amplify copilot eb rclone s3cmd mc azcopy gh glab hub stripe colima skaffold solr orb limactl`);

/** Each operand is a task of its own. */
export const TASK_RUNNERS = wordSet(
  'make gmake just task rake rails gradle gradlew mvn mvnw sbt mage invoke inv run-s run-p',
);

export function exceptionFor(program: string, line: () => string): Outcome | undefined {
  const rows = ROWS.filter(([programs]) => programs.includes(program) && isOneOf(program, programs));
  const text = rows.length > 0 ? line() : '';
  return rows.find(([, pattern]) => pattern.test(text))?.[2];
}
