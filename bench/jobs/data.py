"""Jobs in data: question SQLite and Parquet, and find where training diverged."""

import contextlib
import json
import shutil
import sqlite3

from bench.jobs.job import job, name, number
from bench.jobs.material import CORPORA

_LAYERS = [f"blocks.{block}.{part}.weight" for block in range(12) for part in ("attn", "proj", "up", "down")]


def _store(folder, query):
    import pandas as pd

    file = shutil.copy(CORPORA / "documents/chinook/Chinook_Sqlite.sqlite", folder / "store.sqlite")
    with contextlib.closing(sqlite3.connect(file)) as database:
        return pd.read_sql(query, database)


@job("A09", "question data", "real")
def music_sales(folder):
    """In our music store's database, which artist brought in the most money from customers in Canada, and how
    much? And which support agent's customers, worldwide, have spent the most?
    Answer: artist; amount; the agent's last name"""
    sales = _store(
        folder,
        """SELECT ar.Name artist, c.Country country, e.LastName agent, l.UnitPrice * l.Quantity amount
        FROM InvoiceLine l JOIN Invoice USING (InvoiceId) JOIN Customer c USING (CustomerId)
        JOIN Employee e ON e.EmployeeId = c.SupportRepId JOIN Track USING (TrackId)
        JOIN Album USING (AlbumId) JOIN Artist ar USING (ArtistId)""",
    )
    artists = sales[sales.country == "Canada"].groupby("artist").amount.sum().round(2).nlargest(1, keep="all")
    agent = sales.groupby("agent").amount.sum().idxmax()
    return [name(artists.index.item()), number(artists.item(), 0.005), name(agent)]


@job("B09", "question data", "real")
def air_quality(folder):
    """These are a year's NO2 readings from one station. Which month had the highest mean, and what was it? On
    how many calendar days was the daily mean above 40, and how many readings have no value?
    Answer: month number; mean, to two decimals; days; readings"""
    import pandas as pd

    rows = pd.read_csv(CORPORA / "csv/pollock/air_quality_station3_2006.csv")
    rows = rows.assign(date=pd.to_datetime(rows.date, dayfirst=True), no2=pd.to_numeric(rows.no2, "coerce"))
    for month, group in rows.groupby(rows.date.dt.month):
        (folder / f"readings/month={month:02}").mkdir(parents=True)
        group.to_parquet(folder / f"readings/month={month:02}/part-0.parquet", index=False)
    months, days = (rows.groupby(key).no2.mean() for key in (rows.date.dt.month, rows.date.dt.date))
    missing = rows.no2.isna().sum()
    return [number(months.idxmax()), number(months.max(), 0.011), number((days > 40).sum()), number(missing)]


@job("C09", "question data", "generated")
def streams(folder):
    """We have the store's catalogue and an export of streaming plays. Leaving out skipped plays, which genre
    was listened to for the most hours, and for how many? And how many plays, skipped or not, are of tracks
    that are not in the catalogue?
    Answer: genre; hours, to the nearest whole; plays"""
    import numpy as np
    import pandas as pd

    tracks = _store(folder, "SELECT TrackId track_id, g.Name genre FROM Track JOIN Genre g USING (GenreId)")
    rng, count = np.random.default_rng(9), 600_000
    weights = rng.pareto(1.1, 3560)
    plays = pd.DataFrame({"track_id": rng.choice(3560, count, p=weights / weights.sum()) + 1})
    plays = plays.assign(ms_played=rng.integers(1000, 300_000, count), skipped=rng.random(count) < 0.2)
    (folder / "plays").mkdir()
    for part in range(4):
        plays[part::4].to_parquet(folder / f"plays/part-{part}.parquet", index=False)
    hours = plays[~plays.skipped].merge(tracks).groupby("genre").ms_played.sum() / 3_600_000
    return [
        name(hours.idxmax()),
        number(hours.max(), 1),
        number((~plays.track_id.isin(tracks.track_id)).sum()),
    ]


def _metrics(rng, steps):
    import numpy as np
    import pandas as pd

    step = np.arange(1, steps + 1)
    loss = 2 + 6 * np.exp(-step / 1500) + rng.normal(0, 0.04, steps)
    return pd.DataFrame({"step": step, "loss": loss, "grad_norm": rng.lognormal(0, 0.3, steps)}).round(4)


def _weights(rng):
    return {layer: rng.normal(0, 0.02, (96, 96)).astype("float32") for layer in _LAYERS}


@job("A10", "where training diverged", "generated")
def not_a_number(folder):
    """Last night's training run ended with a NaN loss. At which step did the loss first become NaN, and at
    which step did the gradient norm first pass 100? Which is the last checkpoint whose weights are all
    finite, and which tensor is bad in the one after it?
    Answer: step; step; the checkpoint's step; tensor"""
    import numpy as np
    from safetensors.numpy import save_file

    rng = np.random.default_rng(1)
    rows = _metrics(rng, 16_000)
    rows.loc[11_870:12_045, "grad_norm"] *= 1.06 ** np.arange(176)
    rows.loc[12_046:, ["loss", "grad_norm"]] = np.nan
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows.to_dict("records")))
    (folder / "checkpoints").mkdir()
    for step in range(2000, 16_001, 2000):
        weights = _weights(rng)
        for layer in _LAYERS if step > 12_000 else ["blocks.7.up.weight"] if step == 12_000 else []:
            weights[layer][40:44] = np.inf if step == 12_000 else np.nan
        save_file(weights, folder / f"checkpoints/step-{step:06}.safetensors")
    first = [number(rows.step[chosen].min()) for chosen in (rows.loss.isna(), rows.grad_norm > 100)]
    return [*first, number(10_000), name("blocks.7.up.weight")]


@job("B10", "where training diverged", "generated")
def sweep(folder):
    """One run of this sweep diverged and never came back. Which? At which step was its loss lowest? Which
    setting does it have at a value that no other run has, leaving the seed aside? And which tensor in its
    final weights has the largest absolute value?
    Answer: run; step; setting; tensor"""
    import numpy as np
    import yaml

    rng = np.random.default_rng(2)
    for index in range(16):
        run = folder / f"run-{index:02}"
        run.mkdir()
        optimizer = {"lr": [1e-4, 3e-4][index % 2], "beta2": 0.95, "eps": 1e-8, "clip_norm": 1.0}
        config = {"seed": index, "batch": [64, 128][index // 8], "warmup": [200, 500][index // 2 % 2]}
        rows, weights = _metrics(rng, 6000), _weights(rng)
        if index == 4:
            rows.loc[2500:2540, "loss"] += 14
        if index == 11:
            optimizer["beta2"] = 0.9999
            rows.loc[3700:, "loss"] += np.linspace(0, 9, 2300).round(4)
            weights["blocks.3.proj.weight"] *= 900
            lowest = rows.step[rows.loss.idxmin()]
        (run / "config.yaml").write_text(yaml.safe_dump(config | {"optimizer": optimizer}))
        rows.round(4).to_csv(run / "metrics.csv", index=False)
        np.savez(run / "final.npz", **weights)
    return [name("run-11", "11"), number(lowest), name("beta2"), name("blocks.3.proj.weight")]


@job("C10", "where training diverged", "generated")
def bad_shard(folder):
    """Our loss jumped in mid-run and stayed up. At which step did the lasting jump begin, and which data
    shard was being read then? Between the checkpoints on either side of it, one tensor's values blew up:
    which, and what is its largest absolute value afterwards?
    Answer: step; shard; tensor; value, to one decimal"""
    import h5py
    import numpy as np

    rng = np.random.default_rng(3)
    rows = _metrics(rng, 20_000)
    rows.loc[[6100, 9333, 9334], "loss"] += 4
    rows.loc[13_416:, "loss"] += 2.5
    rows.to_parquet(folder / "metrics.parquet", index=False)
    shards = {
        step: f"shard-{shard:04}"
        for step, shard in zip(range(1, 20_000, 86), rng.permutation(900), strict=False)
    }
    (folder / "loader.log").write_text("".join(f"step {at}: opened {each}\n" for at, each in shards.items()))
    for step in range(4000, 20_001, 4000):
        weights = _weights(rng)
        if step > 13_417:
            weights["blocks.9.attn.weight"] *= 400
        if step == 16_000:
            largest = np.abs(weights["blocks.9.attn.weight"]).max()
        with h5py.File(folder / f"checkpoint-{step:05}.h5", "w") as file:
            file.update(weights)
    shard = shards[max(step for step in shards if step <= 13_417)]
    return [number(13_417), name(shard, shard[-4:]), name("blocks.9.attn.weight"), number(largest, 0.06)]
