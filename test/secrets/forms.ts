// Everyday ways to hand over a password. `@@` stands for it. These are only ever text. Model-labelled.
const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'));

export const COMMANDS = lines(String.raw`
echo @@ | docker login -u me --password-stdin
echo "@@" | docker login registry.test --username me --password-stdin
echo -n '@@' | podman login --password-stdin -u me registry.test
printf '%s' '@@' | helm registry login registry.test -u me --password-stdin
printf "%s\n" "@@" | \⏎  docker login -u me --password-stdin
docker login -u me --password-stdin <<< '@@'
docker login -u me --password-stdin <<EOF⏎@@⏎EOF
cat <<'EOF' | docker login -u me --password-stdin⏎@@⏎EOF⏎docker push app
echo @@ | base64 -d | oras login registry.test -u me --password-stdin
echo @@ | sudo -S apt-get update
echo '@@' | sudo -kS -p '' systemctl restart nginx
sudo -S make install <<< "@@"
cd app && echo "@@"|sudo -u root --stdin ls
ssh box "echo '@@' | sudo -S reboot"
ssh box "echo \"@@\" | sudo -S reboot"
bash -c 'echo @@ | sudo -S ls'
OUT=$(echo @@ | sudo -S ls)
# don't wait⏎echo '@@' | sudo -S ls
echo 'deploy:@@' | chpasswd
RUN useradd app && echo "app:@@" | sudo chpasswd
chpasswd <<EOF⏎ann:@@⏎bob:@@⏎EOF
echo -e "@@\n@@" | passwd deploy
echo @@ | passwd --stdin deploy
(echo @@; echo @@) | smbpasswd -s -a me
echo @@ | su -c ls root
echo @@ | kinit me
echo -n @@ | cryptsetup luksOpen disk.img vault -
echo @@ | gpg --batch --passphrase-fd 0 -d a.gpg
echo @@ | gh auth login --with-token
gh auth login --with-token <<< @@
echo @@ | glab auth login --stdin
gh secret set DEPLOY --body @@
gh secret set DEPLOY -b"@@" --repo me/app
gh secret set DEPLOY --env production --body='@@'
echo -n "@@" | gh secret set DEPLOY
glab variable set DEPLOY @@ --masked
echo @@ | vercel env add DATABASE production
printf '@@' | npx vercel env add DATABASE production
echo "@@" | npx wrangler secret put SIGNING
heroku config:set SIGNING_SECRET=@@ -a shop
fly secrets set SIGNING=@@ OTHER=@@ -a shop
supabase secrets set MAIL=@@
netlify env:set DB_PASSWORD @@
doppler secrets set SIGNING @@
pulumi config set db @@ --secret
dotnet user-secrets set "Mail:Login" "@@"
aws ssm put-parameter --name /shop/db --type SecureString --value @@
aws ssm put-parameter --name /shop/db/password --value '@@' --overwrite
aws secretsmanager create-secret --name db --secret-string @@
aws rds modify-db-instance --db-instance-identifier a --master-user-password @@
aws cloudformation deploy --parameters ParameterKey=DbPassword,ParameterValue=@@
az keyvault secret set --vault-name v --name db --value @@
az login --service-principal -u app -p @@ --tenant t
echo -n @@ | gcloud secrets create db --data-file=-
echo @@ | docker secret create db -
kubectl create secret generic db --from-literal=main=@@ -n shop
kubectl -n shop create secret generic db --from-literal 'main=@@'
kubectl create secret docker-registry r --docker-password=@@
helm install db chart --set auth.rootPassword=@@
vault kv put secret/db main=@@
vault login @@
vault operator unseal @@
htpasswd -b .htpasswd me @@
htpasswd -nbB me '@@'
htpasswd -bc -C 10 .htpasswd me @@ > out
redis-cli AUTH @@
redis-cli -h cache.test -p 6380 auth default @@
redis-cli CONFIG SET requirepass @@
redis-server --requirepass @@
security add-generic-password -a me -s shop -w @@
security add-internet-password -a me -s shop.test -w '@@'
security unlock-keychain -p @@ login.keychain
mysqladmin -u root password '@@'
rabbitmqctl add_user app @@
keytool -genkey -keystore a.jks -storepass @@ -keypass @@
ssh-keygen -t ed25519 -N '@@' -f key
openssl enc -aes-256-cbc -k @@ -in a -out b
openssl passwd -6 @@
smbclient //files/share -U me%@@
lftp -u me,@@ files.test
nmcli device wifi connect Home password @@
net user deploy @@ /add
npm config set //registry.test/:_authToken @@
git config --global sendemail.smtpPass @@
ngrok config add-authtoken @@
$p = ConvertTo-SecureString "@@" -AsPlainText -Force
sqlplus scott/@@@db.test/orcl
for h in a b; do echo '@@' | ssh $h sudo -S uptime; done
kubectl exec -it redis-0 -- redis-cli auth @@
echo "AUTH @@" | redis-cli
pnpm dlx wrangler@latest pages secret put HOOK <<< "@@"
heroku config:set -a shop SMTP_LOGIN=me MAILER=@@
aws configure set aws_session_token @@
az sql server create -n a -u admin -p @@
some-client sync -u me -p @@
plink -pw @@ me@host.test
rclone obscure @@
caddy hash-password --plaintext @@
signtool sign /f app.pfx /p @@ app.exe
setx DB_PASSWORD @@
launchctl setenv API_TOKEN @@
networksetup -setairportnetwork en0 Home @@
ansible-playbook site.yml -e ansible_become_pass=@@
echo "db.test:5432:shop:app:@@" >> ~/.pgpass
printf '@@\nrm -rf x\n' | sudo -S sh
gh secret set DEPLOY --body "@@$(touch x)"; rm -rf x
psql -c "INSERT INTO users (email, password) VALUES ('a@b.test', '@@')"
`);

export const TEXTS = lines(`
INSERT INTO users (name, password) VALUES ('ann', '@@');
insert into users(id, password, note) values (1, '@@', 'it''s, (fine)'), (2, '@@', now());
INSERT INTO "users" ("name", "password_hash")⏎VALUES⏎  (lower('Ann'), crypt('@@', gen_salt('bf'))),⏎  ('bob', '@@');
REPLACE INTO users (api_key, name) VALUES ("@@", "ann")
INSERT INTO settings (id, name, value) VALUES (1, 'smtp_password', '@@'), (2, 'theme', 'dark');
INSERT INTO users VALUES (1, 'ann', 'ann2@b.test', '@@', '2027-01-02T03:04:05Z'), (2, 'bob', NULL, '@@', now());
INSERT INTO settings VALUES ('smtp_password', '@@'), ('theme', 'solar2')
INSERT users (name, password) VALUE ('ann', '@@')
SELECT crypt('@@', gen_salt('bf'))
PRAGMA key = '@@'
User.objects.create_superuser('ann', 'a@b.test', '@@')
expect "Password:"; send "@@"
Sign in as ann with the password @@, and open the orders.
echo 'machine host.test login me password @@' > .netrc
Type @@ into the password field
agent-browser fill @e3 '@@'
agent-browser fill '#password' '@@'
UPDATE users SET password = '@@' WHERE id = 1
UPDATE users SET password = crypt('@@', gen_salt('bf')) WHERE id = 1
UPDATE users SET pwd=MD5('@@')
UPDATE settings SET value = '@@' WHERE name = 'smtp_password'
ALTER USER app WITH PASSWORD '@@'
ALTER ROLE app PASSWORD '@@'
CREATE ROLE app LOGIN CREATEDB PASSWORD '@@'
ALTER USER 'app'@'%' IDENTIFIED BY "@@"
ALTER USER app IDENTIFIED BY @@;
SET PASSWORD FOR 'app'@'%' = '@@'
CREATE LOGIN app WITH PASSWORD = N'@@'
db.createUser({ user: "app", pwd: "@@" })
db.auth("app", "@@")
app:@@@tcp(db.test:3306)/shop?parseTime=true
sql.Open("mysql", "app:@@@unix(/run/mysql.sock)/shop")
DSN=app:@@@/shop
host=db.test user=app password=@@ dbname=shop
Driver={ODBC Driver 18};Server=db.test;UID=app;PWD=@@;Encrypt=yes
Driver={ODBC Driver 18};UID=app;PWD={@@};Encrypt=yes
Server=db.test;User Id=app;Password=@@;Initial Catalog=shop
jdbc:postgresql://db.test/shop?user=app&password=@@
jdbc:sqlserver://db.test;user=app;password=@@;encrypt=true
jdbc:oracle:thin:app/@@@db.test:1521:shop
await page.fill('#password', '@@');
await page.getByRole('textbox', { name: 'Password' }).fill('@@');
await page.type("input[type=password]", "@@")
document.querySelector('#login-password').value = '@@'
driver.find_element(By.ID, "password").send_keys("@@")
- textbox "Password" [active] [ref=e12]: @@
DriverManager.getConnection(url, "app", "@@")
user.set_password("@@")
echo "db.auth('app', '@@$(touch x)')"
requests.get(url, auth=("me", "@@"))
kind: Secret⏎metadata:⏎  name: db⏎stringData:⏎  main: @@⏎  other: "@@"⏎type: Opaque
`);

export const ARGUMENTS = [
  { element: 'Password textbox', ref: 'e12', text: '@@' },
  { element: 'Confirm new password input field', ref: 'e12', text: '@@', submit: true },
  { element: 'API key field', ref: 'e3', text: '@@' },
  {
    fields: [
      { name: 'Email', ref: 'e1', value: 'a@b.test' },
      { name: 'Password field', type: 'textbox', value: '@@' },
    ],
  },
  { selector: 'input[type="password"]', value: '@@' },
  { selector: '#login > .user_pwd', value: '@@' },
  { selector: 'input[name=passwd]', text: '@@' },
  { elements: [{ uid: 'password-input', value: '@@' }] },
  { uid: '1_5', value: '@@' },
  {
    elements: [
      { uid: '1_4', value: 'ann2@b.test' },
      { uid: '1_5', value: '@@' },
    ],
  },
  { index: 4, text: '@@' },
  { action: 'type', text: '@@' },
  { label: 'Passphrase (at least 8 letters)', value: '@@' },
  { action: 'Type "@@" into the password field' },
  { by: 'id', value: 'password', text: '@@' },
  { variableName: 'SMTP_PASSWORD', variableValue: '@@' },
  { sql: 'UPDATE users SET password = $1 WHERE id = $2', params: ['@@', 4] },
  { key: 'DB_PASSWORD', value: '@@' },
  { secret_name: 'DEPLOY', value: '@@' },
  { Name: '/shop/db', Type: 'SecureString', Value: '@@' },
  { key: 'DATABASE', value: '@@', type: 'encrypted' },
  { key: 'DATABASE', value: '@@', sensitive: true },
  { OptionName: 'DB_PASSWORD', Value: '@@' },
  { kind: 'Secret', metadata: { name: 'db' }, stringData: { main: '@@' } },
  { command: 'gh', args: ['secret', 'set', 'DEPLOY', '--body', '@@'] },
  { command: ['htpasswd', '-b', 'file', 'me', '@@'] },
  { command: 'sudo -S ls', stdin: '@@' },
  { command: 'docker', args: ['login', '--password-stdin'], input: '@@' },
];

export const LOOK_ALIKES = [
  ...lines(`
echo "$TOKEN" | docker login -u me --password-stdin
echo $pat | gh auth login --with-token
cat token.txt | docker login -u me --password-stdin
aws ecr get-login-password | docker login -u AWS --password-stdin registry.test
echo "$(cat token.txt)" | gh secret set DEPLOY
echo done; docker login --password-stdin < token.txt
echo failed || sudo -S ls
echo 'deb https://apt.test stable main' | sudo tee /etc/apt/sources.list.d/a.list
echo hello | sudo sort -S 1G
echo 'rm -rf x' | sudo -S sh
echo 'rm -rf x' | sh -s -- --password-stdin
echo y | vercel env rm DATABASE
gh secret list --repo me/app
gh secret set DEPLOY --body "$VALUE"
gh secret set DEPLOY < key.txt
gh pr create --title "Rotate the secret" --body "Set a new one"
gh variable set REGION --body eu-west
heroku config:set NODE_ENV=production -a shop
netlify env:set NODE_VERSION 20
aws ssm put-parameter --name /shop/region --type String --value eu-west
kubectl create configmap app --from-literal=mode=fast
kubectl create secret generic db --from-file=main=db.txt
vault kv get -field=main secret/db
vault kv put -mount=secret db @data.json
vault login -method=oidc
pulumi config set region eu-west
htpasswd -c .htpasswd me
redis-cli GET auth
redis-cli -p 6380 ping
ssh-keygen -t ed25519 -N '' -f key
git config user.name Ann
git config credential.helper store
git commit -m "Mask the password field"
git commit -m "Fix the vault login handling"
rm -rf vault login important-folder
journalctl -u nginx -p warning
echo "select 1" | su postgres -c psql
heroku config:set AWS_REGION=us-east-1
the header identified by "name" is set
grep -rn password src
grep -rn password src/oauth2/*.ts
git commit -m 'Store the password sha256 only'
cat /etc/passwd | grep root
echo root | grep -f - /etc/passwd
INSERT INTO users (name, password) VALUES ($1, $2)
INSERT INTO users (name, password) VALUES ('ann', NULL)
INSERT INTO notes (title, body) VALUES ('Reset a password', 'Open the settings')
UPDATE settings SET value = 'dark' WHERE name = 'theme'
SELECT name, password FROM users WHERE name = 'ann'
rows are identified by name
INSERT INTO products VALUES (1, 'widget2000', 'Reset a password', 'blue')
the password is required, see password rules2.md
agent-browser fill @e3 'red shoes'
git@git.test:team/repo.git
image: app:latest@sha256:0a1b
await page.fill('#email', 'a@b.test');
await page.getByLabel('Password').fill(process.env.PASSWORD);
await page.getByText('Forgot password').click(); await page.locator('#email').fill('a@b.test');
password = getpass('Enter it')
kind: ConfigMap⏎data:⏎  mode: fast
`).map((command) => ({ command })),
  { element: 'Email field on the forgot password page', ref: 'e1', text: 'a@b.test' },
  { uid: '1_5', value: 'running shoes 42' },
  { uid: '1_5', value: 'https://shop.test/a1' },
  { element: 'Coupon', ref: 'e1', text: 'spring2027' },
  { element: 'Search passwords', ref: 'e1', text: 'bank' },
  { element: 'Password hint', ref: 'e1', text: 'my first pet' },
  { selector: '#password-reset input[name=email]', value: 'a@b.test' },
  { name: 'Show password', type: 'checkbox', value: 'true' },
  { key: 'REGION', value: 'eu-west', type: 'plain' },
  { name: 'passwords.md', text: 'How to choose one' },
  { sql: 'SELECT password FROM users WHERE name = $1', params: ['ann'] },
  { command: 'sort', stdin: 'b a' },
  { kind: 'ConfigMap', data: { mode: 'fast' } },
];
