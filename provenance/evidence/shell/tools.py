"""Programs that download, upload or copy: a function for each, from its arguments to findings."""

import posixpath
import re
from collections.abc import Callable

from provenance.evidence.facts import TargetKind
from provenance.evidence.ledger import Finding
from provenance.evidence.place import Site
from provenance.evidence.shell.arguments import after_options, split_arguments
from provenance.evidence.targets import (
    HOLE,
    Target,
    is_model_api,
    is_remote,
    is_url,
    known,
    locate,
    requirement,
    starred,
)
from provenance.files.types import is_compressed

Tool = Callable[[Site, list[str]], list[Finding]]

_CURL_DATA = ("-d", "--data", "--data-binary", "--data-ascii", "--data-urlencode", "--json", "-F", "--form")
_CURL_VALUED = " ".join(_CURL_DATA) + (
    " -o --output --output-dir -H --header -X --request -T --upload-file -u --user -A --user-agent -e --referer -m -x"
    " --proxy --max-time --connect-timeout --retry --retry-delay --retry-max-time -w --write-out -b --cookie -c -C -K"
    " --cookie-jar --continue-at -r --range --url --data-raw --cacert --cert --key --limit-rate -D --config --proto"
)
_WGET_VALUED = (
    "-O --output-document -P --directory-prefix -i --input-file -o -a -t --tries -T --timeout -U --user-agent --header"
    " --user --password --post-file --post-data --body-file --method -e -A -R -l -w --load-cookies --limit-rate"
)
_PIP_VALUED = (
    "-r --requirement -c --constraint -i --index-url --extra-index-url --index --default-index -f --find-links -t -d"
    " --target --dest --prefix --root --python -p --platform --python-version --only-binary --no-binary --cache-dir -w"
    " --trusted-host --timeout --retries --proxy --group --extra -n --name --channel --file -o --index-strategy -C"
    " --upgrade-strategy --progress-bar --torch-backend --wheel-dir --config-settings --root-user-action --abi"
    " --version"
)


def _addresses(words: list[str]) -> list[str]:
    """The operands that are URLs, with the scheme that curl and wget let one leave out."""
    found = []
    for word in words:
        if is_url(word) or word.startswith(HOLE):
            found.append(word)
        elif re.match(r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?/|[\w.-]+\.(?:com|org|net|io|co|ai)$", word):
            found.append(f"http://{word}")
    return [url for url in found if not is_model_api(url)]


def _saved_as(url: str, folder: str) -> str:
    return posixpath.join(folder, posixpath.basename(url.partition("?")[0]))


def _uploads(site: Site, target: Target | None, files: list[str]) -> list[Finding]:
    return site.transfer(target, "upload", files=tuple(map(starred, files)))


def _curl(site: Site, words: list[str]) -> list[Finding]:
    given = split_arguments(words, _CURL_VALUED)
    urls = _addresses(given.operands + given.values("--url"))
    sent = given.values("-T", "--upload-file")
    sent += [
        found[1] for data in given.values(*_CURL_DATA) if (found := re.match(r"(?:[\w\[\]-]+=)?[@<]([^;]+)", data))
    ]
    if sent:
        return [finding for url in urls for finding in _uploads(site, locate(url), sent)]
    outputs = given.values("-o", "--output")
    posts = given.has(*_CURL_DATA, "--data-raw") and not given.has("-G", "--get")
    if given.has("-I", "--head") or outputs == ["/dev/null"] or (posts and not outputs):
        return []
    if not urls and given.has("-K", "--config"):
        urls = [HOLE]
    findings = []
    for position, url in enumerate(urls):
        name = _saved_as(url, "") if given.has("-O", "--remote-name") else ""
        name = outputs[position] if position < len(outputs) else name
        findings += site.transfer(locate(url), destination=name and posixpath.join(given.last("--output-dir"), name))
    return findings


def _fetcher(valued: str, output: tuple[str, ...], folder: tuple[str, ...]) -> Tool:
    def fetch(site: Site, words: list[str]) -> list[Finding]:
        given = split_arguments(words, valued)
        urls = _addresses(given.operands)
        if given.has("-i", "--input-file"):
            listing = site.place.find(given.last("-i", "--input-file"))
            urls += _addresses(((listing and site.place.folder.text(listing)) or HOLE).split())
        if sent := given.values("--post-file", "--body-file"):
            return [finding for url in urls for finding in _uploads(site, locate(url), sent)]
        if given.has("--spider"):
            return []
        name, into = given.last(*output), given.last(*folder)
        return [
            finding
            for url in urls
            for finding in site.transfer(
                locate(url), destination=posixpath.join(into, name) if name else _saved_as(url, into)
            )
        ]

    return fetch


def _gdown(site: Site, words: list[str]) -> list[Finding]:
    given = split_arguments(words, "-O --output --id")
    source = given.last("--id") or "".join(given.operands[:1])
    url = source if is_url(source) or not known(source) else f"https://drive.google.com/uc?id={source}"
    return site.transfer(locate(url), destination=given.last("-O", "--output")) if source else []


def _hub(site: Site, words: list[str]) -> list[Finding]:
    valued = "--repo-type --type --revision --local-dir --local_dir --cache-dir --token --max-workers --dataset --model"
    valued += " --local-dir-use-symlinks --commit-message --commit-description --every --num-workers --format"
    given = split_arguments(words, valued, ("--include", "--exclude"))
    action, *operands = given.operands or [""]
    operands = given.values("--dataset", "--model") + operands
    if not operands or action not in ("download", "upload", "upload-large-folder"):
        return []
    is_data = given.last("--repo-type", "--type") == "dataset" or given.has("--dataset")
    kind: TargetKind = "dataset" if is_data else "model"
    target = locate(operands[0]) if is_url(operands[0]) else Target(kind, known(operands[0]))
    if action != "download":
        return _uploads(site, target, operands[1:2])
    files = tuple(map(starred, operands[1:] + given.values("--include")))
    destination = given.last("--local-dir", "--local_dir")
    return site.transfer(target, revision=given.known("--revision"), files=files, destination=destination)


def clone(site: Site, words: list[str]) -> list[Finding]:
    """The download that `git clone` makes with these arguments, if its source is remote."""
    valued = "-b --branch --depth -o --origin -c --config --filter --reference -j --jobs --revision --shallow-since"
    given = split_arguments(words, valued)
    url, *rest = given.operands or [""]
    if not is_remote(url) and not url.startswith(HOLE):
        return []
    folder = rest[0] if rest else posixpath.basename(url.rstrip("/")).removesuffix(".git")
    return site.transfer(locate(url, "git"), revision=given.known("-b", "--branch", "--revision"), destination=folder)


def _github(site: Site, words: list[str]) -> list[Finding]:
    given = split_arguments(words, "-R --repo -p --pattern -D --dir")
    action, operands = given.operands[:2], given.operands[2:]
    name = given.last("-R", "--repo") or (operands[0] if operands and action == ["repo", "clone"] else HOLE)
    url = name if is_remote(name) or not known(name) else f"https://github.com/{name}"
    if action == ["repo", "clone"]:
        return clone(site, [url, *operands[1:]])
    if found := action[:1] == ["api"] and re.match(r"/?repos/([^/]+/[^/]+)/contents/([^?]+)", action[-1]):
        return site.transfer(locate(f"https://raw.githubusercontent.com/{found[1]}/HEAD/{found[2]}"))
    if action == ["release", "download"]:
        return site.transfer(
            locate(url, "git"), revision=known("".join(operands[:1])), destination=given.last("-D", "--dir")
        )
    if action in (["release", "upload"], ["gist", "create"]):
        return _uploads(site, locate(url, "git"), operands[1:] if action[0] == "release" else operands)
    return []


def _kaggle(site: Site, words: list[str]) -> list[Finding]:
    given = split_arguments(words, "-d --dataset -c --competition -p --path -f --file -m")
    if len(given.operands) < 2:
        return []
    group, action, *rest = given.operands
    name = known(given.last("-d", "--dataset", "-c", "--competition") or "".join(rest[:1]))
    target = Target("url", name and f"https://www.kaggle.com/{group}/{name}")
    if action == "download":
        return site.transfer(target, destination=given.last("-p", "--path"), files=tuple(given.values("-f", "--file")))
    return _uploads(site, target, given.values("-p", "-f")) if action in ("create", "version", "submit") else []


def _copy(site: Site, operands: list[str]) -> list[Finding]:
    if len(operands) < 2:
        return []
    *sources, destination = operands
    findings = []
    if is_remote(destination):
        findings += _uploads(site, locate(destination, "storage"), sources)
    for source in sources:
        if is_remote(source):
            into = "" if is_remote(destination) else _copied_to(source, destination)
            findings += site.transfer(locate(source, "storage"), destination=into)
        elif not is_remote(destination):
            findings += _read_into(site, source, _copied_to(source, destination))
    return findings


def _copied_to(source: str, destination: str) -> str:
    name = posixpath.basename(source.rpartition(":")[2])
    is_folder = destination.endswith(("/", ".")) or ("." in name and "." not in posixpath.basename(destination))
    return posixpath.join(destination, name) if is_folder else destination


def _read_into(site: Site, source: str, destination: str) -> list[Finding]:
    findings = site.read(source)
    for finding in findings:
        finding.write_to(destination)
    return findings


def _copier(valued: str) -> Tool:
    def copy(site: Site, words: list[str]) -> list[Finding]:
        given = split_arguments(words, valued)
        return _copy(
            site, given.operands + [f"{folder}/" for folder in given.values("-t", "--target-directory") if folder]
        )

    return copy


def _cloud(site: Site, words: list[str]) -> list[Finding]:
    valued = "--profile --region --endpoint-url --exclude --include --acl --storage-class -o -x --transfers --project"
    valued += " --numworkers --bucket --key"
    given = split_arguments(words, valued)
    operands = given.operands[1:] if given.operands[:1] in (["s3"], ["storage"]) else given.operands
    if given.has("--dryrun", "--dry-run") or not operands:
        return []
    if operands[:2] == ["s3api", "get-object"]:
        return _copy(site, [f"s3://{given.last('--bucket')}/{given.last('--key')}", operands[-1]])
    if operands[0] == "cat":
        return _copy(site, [*operands[1:], "-"])
    if operands[0] not in ("cp", "sync", "rsync", "mv", "copy", "copyto", "get", "put"):
        return []
    if any(map(is_remote, operands[1:])) or len(operands) < 3:
        return _copy(site, operands[1:])
    if operands[1].startswith(HOLE):
        return site.transfer(Target("storage", None), destination=operands[-1])
    return _uploads(site, Target("storage", None), operands[1:-1])


def _unpack(site: Site, words: list[str]) -> list[Finding]:
    if words and re.fullmatch(r"[a-z]*x[a-z]*", words[0]):
        words = [f"-{words[0]}", *words[1:]]
    given = split_arguments(words, "-f --file -C --directory -d")
    folder = given.last("-C", "--directory", "-d")
    archive = given.last("-f", "--file") or "".join(given.operands[:1])
    return _read_into(site, archive, folder) if folder and not given.has("-c") else []


def _gunzip(site: Site, words: list[str]) -> list[Finding]:
    packed, output = filter(is_compressed, words), split_arguments(words, "-o").last("-o")
    return [finding for word in packed for finding in _read_into(site, word, output or word.rpartition(".")[0])]


def _install(site: Site, words: list[str]) -> list[Finding]:
    given = split_arguments(words[1:] if words[:1] == ["pip"] else words, _PIP_VALUED)
    action, *names = given.operands or [""]
    if action not in ("install", "download", "add", "wheel", "i", "create") or given.has("--no-index", "--dry-run"):
        return []
    return [finding for name in names for finding in site.transfer(requirement(name))]


def _serve(site: Site, words: list[str]) -> list[Finding]:
    given = split_arguments(words, "--revision --model")
    rest = after_options(words[1:], "--revision --port --host")
    name = given.last("--model") or "".join(rest[:1])
    return site.load("model", name, revision=given.known("--revision")) if words[:1] == ["serve"] else []


def _ollama(site: Site, words: list[str]) -> list[Finding]:
    return site.transfer(Target("model", known(words[1]))) if len(words) > 1 and words[0] in ("pull", "run") else []


_INSTALLERS = "pip uv pipx poetry pdm conda mamba micromamba apt apt-get apk yum dnf brew npm pnpm yarn cargo"
TOOLS: dict[str, Tool] = {
    "curl": _curl,
    "wget": _fetcher(_WGET_VALUED, ("-O", "--output-document"), ("-P", "--directory-prefix")),
    "aria2c": _fetcher("-o --out -d --dir -i --input-file -x -s -j -k --header", ("-o", "--out"), ("-d", "--dir")),
    "axel": _fetcher("-o -n", ("-o",), ()),
    "gdown": _gdown,
    "gh": _github,
    "kaggle": _kaggle,
    "vllm": _serve,
    "ollama": _ollama,
    "scp": _copier("-i -P -o -F -J -l"),
    "rsync": _copier("-e --rsh --exclude --include --port"),
    **dict.fromkeys(("hf", "huggingface-cli", "modelscope"), _hub),
    **dict.fromkeys(("cp", "mv", "ln"), _copier("-t --target-directory")),
    **dict.fromkeys(("aws", "gsutil", "gcloud", "s5cmd", "s3cmd", "rclone", "azcopy"), _cloud),
    **dict.fromkeys(("tar", "unzip"), _unpack),
    **dict.fromkeys(("gunzip", "unzstd", "unxz", "bunzip2"), _gunzip),
    **dict.fromkeys(_INSTALLERS.split(), _install),
}
