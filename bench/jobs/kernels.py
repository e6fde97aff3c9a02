"""Jobs in a live kernel. A builder runs the job's first cell here, and works the answer out from its data."""

from types import SimpleNamespace

from bench.jobs.job import job, name, number


def _data(cells):
    variables = {}
    exec(cells[0], variables)
    return SimpleNamespace(**variables)


_ORDERS = (
    """
import random, pandas as pd
_rng = random.Random(1)
rates = {"EUR": 1.0, "USD": 0.92, "GBP": 1.17, "SEK": 0.088}
orders = pd.DataFrame({
    "order_id": _rng.sample(range(100_000, 999_999), 50_000),
    "shop": _rng.choices(["berlin", "leeds", "lund", "austin", "basel"], k=50_000),
    "currency": _rng.choices([*rates, "CHF", "NOK"], [400, 300, 200, 100, 1, 0.5], k=50_000),
    "amount": [round(_rng.uniform(5, 900), 2) for _ in range(50_000)],
})
""",
    """
def in_euros(order):
    return order.amount * rates[order.currency]

def revenue_by_shop(frame):
    totals = {}
    for order in frame.itertuples():
        totals[order.shop] = totals.get(order.shop, 0) + in_euros(order)
    return totals
""",
    "revenue = revenue_by_shop(orders.sort_values('order_id'))",
)


@job("A11", "kernel after an exception", "generated", _ORDERS)
def missing_rate(folder):
    """The last cell of my notebook crashed. Which order was it working on, and in what currency? How many
    orders in all would fail for the same reason, in that currency or any other?
    Answer: order id; currency; count"""
    data = _data(_ORDERS)
    failing = data.orders[~data.orders.currency.isin(data.rates)].sort_values("order_id")
    return [number(failing.order_id.iloc[0]), name(failing.currency.iloc[0]), number(len(failing))]


_SENSORS = (
    """
import random, numpy as np
_rng = random.Random(2)
batches = {
    f"site-{site:03}": [
        {"sensor": f"s{_rng.getrandbits(24):06x}",
         "values": np.array([_rng.gauss(20, 3) for _ in range(_rng.choices([48, 47, 24], [600, 1, 1])[0])])}
        for _ in range(20)
    ]
    for site in range(150)
}
""",
    """
def site_mean(readings):
    total = np.zeros(48)
    for reading in readings:
        total += reading["values"]
    return total / len(readings)

def summarise(sites):
    means = {}
    for site in sorted(sites, reverse=True):
        try:
            means[site] = site_mean(sites[site])
        except ValueError as error:
            raise RuntimeError("could not summarise") from error
    return means
""",
    "means = summarise(batches)",
)


@job("B11", "kernel after an exception", "generated", _SENSORS)
def short_reading(folder):
    """My notebook's last cell failed with an unhelpful message. Which site and which sensor did it trip on,
    how many values does that sensor have, and how many sites had it finished by then?
    Answer: site; sensor; values; sites"""
    for done, (site, readings) in enumerate(sorted(_data(_SENSORS).batches.items(), reverse=True)):
        for reading in readings:
            if len(reading["values"]) != 48:
                return [name(site), name(reading["sensor"]), number(len(reading["values"])), number(done)]
    raise AssertionError("no reading is short")


_ACCOUNTS = (
    """
import random, pandas as pd
_rng = random.Random(3)
_ids = _rng.sample(range(10_000, 99_999), 8000)
accounts = pd.DataFrame({"account": _ids, "plan": _rng.choices(["free", "team", "firm"], k=8000),
                         "source": "crm"})
_again = accounts.iloc[_rng.sample(range(8000), 37)].assign(source="import_0412")
accounts = pd.concat([accounts, _again]).sort_values("account", ignore_index=True)
invoices = pd.DataFrame({"account": _rng.choices(_ids, k=60_000),
                         "total": [round(_rng.uniform(9, 499), 2) for _ in range(60_000)]})
""",
    """
def with_plans(bills, minimum):
    large = bills[bills.total >= minimum]
    joined = large.merge(accounts, on="account")
    assert len(joined) == len(large), "row count changed"
    return joined
""",
    "report = with_plans(invoices, minimum=250)",
)


@job("C11", "kernel after an exception", "generated", _ACCOUNTS)
def doubled_rows(folder):
    """An assertion failed in my notebook's last cell. How many rows too many did the join give? How many
    accounts are listed more than once, and which source did their extra rows come from?
    Answer: rows; accounts; source"""
    data = _data(_ACCOUNTS)
    doubled = data.accounts.account[data.accounts.account.duplicated()]
    extra = data.invoices[data.invoices.total >= 250].account.isin(doubled).sum()
    return [number(extra), number(len(doubled)), name("import_0412")]


_UPLOADS = (
    """
import random, time
_rng = random.Random(4)
files = [{"name": f"scan-{_rng.getrandbits(24):06x}.tif", "mb": round(_rng.lognormvariate(3, 0.9), 1)}
         for _ in range(4000)]
settings = {"bucket": "scans", "limits": {"max_mb": 350, "parallel": 1}, "retry_s": 0.5}
""",
    """
def send(file):
    return 413 if file["mb"] > settings["limits"]["max_mb"] else 200

def upload_all(queue):
    sent = []
    for file in queue:
        while (status := send(file)) != 200:
            time.sleep(settings["retry_s"])
        sent.append(file["name"])
    return sent
""",
    "uploaded = upload_all(files)",
)


@job("A12", "busy kernel", "generated", _UPLOADS)
def endless_retry(folder):
    """My upload cell has been running for ages. Do not stop it. Which file is it stuck on, what status does
    it keep getting, and how many files has it sent? How many files in the whole list will have the same
    trouble, this one included?
    Answer: file name; status; files sent; files"""
    files = _data(_UPLOADS).files
    large = [index for index, file in enumerate(files) if file["mb"] > 350]
    return [name(files[large[0]]["name"]), number(413), number(large[0]), number(len(large))]


_TRAINING = (
    """
import math, random, time
_rng = random.Random(5)
_curve = [round(0.6 + 2 * math.exp(-n / 60) + n / 1500 + _rng.gauss(0, 0.01), 4) for n in range(400)]
def evaluate(epoch):
    while epoch == len(_curve):
        time.sleep(0.5)
    return _curve[epoch]
""",
    """
def fit(epochs, lr):
    history = []
    for epoch in range(epochs):
        if epoch and epoch % 150 == 0:
            lr *= 0.3
        history.append({"epoch": epoch, "lr": lr, "val_loss": evaluate(epoch)})
    return history
""",
    "result = fit(epochs=1000, lr=0.02)",
)


@job("B12", "busy kernel", "generated", _TRAINING)
def training_so_far(folder):
    """My training cell is still running and prints nothing. Without stopping it: which epoch is it on, and at
    what learning rate? Which epoch has had the best validation loss so far, and what was that loss?
    Answer: epoch; learning rate; epoch; loss, to four decimals"""
    curve = _data(_TRAINING)._curve
    best = [number(curve.index(min(curve))), number(min(curve), 0.00005)]
    return [number(len(curve)), number(0.02 * 0.3**2, 1e-6), *best]


_PIPELINE = (
    """
import random, time
_rng = random.Random(6)
_names = [f"task_{_rng.getrandbits(20):05x}" for _ in range(600)]
needs = {task: _rng.sample(_names[:at], min(at, 2)) for at, task in enumerate(_names)}
needs[_names[310]].append("export_legacy")
needs = dict(sorted(needs.items()))
""",
    """
def run_pipeline(graph):
    done, waiting = set(), list(graph)
    while waiting:
        ready = [task for task in waiting if done.issuperset(graph[task])]
        done.update(ready)
        waiting = [task for task in waiting if task not in done]
        if not ready:
            time.sleep(0.5)
    return done
""",
    "finished = run_pipeline(needs)",
)


@job("C12", "busy kernel", "generated", _PIPELINE)
def stuck_pipeline(folder):
    """My pipeline cell never finishes, and I do not want it interrupted. How many tasks are done, and how
    many still wait? I think that one task depends on something that does not exist: which task, and on what?
    Answer: tasks done; tasks waiting; task; the missing name"""
    data, blocked = _data(_PIPELINE), {"export_legacy"}
    for task in data._names:
        if blocked.intersection(data.needs[task]):
            blocked.add(task)
    waiting = len(blocked) - 1
    return [number(len(data.needs) - waiting), number(waiting), name(data._names[310]), name("export_legacy")]
