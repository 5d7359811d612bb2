"""Trains, examines and runs a LoRA adapter. A script for the `train` environment's own Python.

It imports nothing of the suite. Each line on its input is an order, and it answers with lines of
`doing` and then one of `result` or `error`. It ends with its input, or after a while unused.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from queue import Empty, Queue
from threading import Thread
from typing import Any

_IDLE_SECONDS = 900
BATCH = 8
_RATE, _RANK, _LONGEST_ANSWER = 1e-3, 8, 40


def _send(**reply: object) -> None:
    print(json.dumps(reply), file=sys.__stdout__, flush=True)


class Learner:
    def __init__(self, name: str) -> None:
        self.torch = torch = import_module("torch")
        self.peft, transformers = import_module("peft"), import_module("transformers")
        gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        self.device = next((kind for kind, present in gpus.items() if present), "cpu")
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        base = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=self._precision())
        self.model = base.to(self.device).eval()

    def _precision(self) -> Any:
        """Half precision, where the hardware has instructions for it."""
        if self.device == "cuda":
            quick = self.torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            features: Any = getattr(self.torch.cpu, "get_capabilities", dict)()
            quick = self.device == "cpu" and features.get("avx512_bf16")
        return self.torch.bfloat16 if quick else self.torch.float32

    def use(self, adapter: str) -> str:
        """An adapter's folder, or nothing for the base model."""
        if isinstance(self.model, self.peft.PeftModel):
            self.model = self.model.unload()
            vars(self.model).pop("peft_config", None)
        if adapter:
            self.model = self.peft.PeftModel.from_pretrained(self.model, adapter).eval()
        return str(self.device)

    def train(self, examples: Sequence[Sequence[str]], adapter: str) -> list[float]:
        """One pass from the base model, over contexts, requests and answers. Returns the losses."""
        self.use("")
        self.torch.manual_seed(0)
        config = self.peft.LoraConfig(
            task_type="CAUSAL_LM", r=_RANK, lora_alpha=2 * _RANK, target_modules="all-linear"
        )
        self.model = self.peft.get_peft_model(self.model, config).train()
        weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        optimizer = self.torch.optim.AdamW(weights, lr=_RATE)
        losses, steps = [], len(batches := _parts(examples, BATCH))
        for step, batch in enumerate(batches):
            optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 3, 2 * (1 - step / steps), 1)
            loss = -self._likelihoods(batch).mean()
            loss.backward()
            self.torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(round(loss.item(), 4))
            _send(doing="Training", fraction=(step + 1) / steps)
        self.model.eval().save_pretrained(adapter, save_embedding_layers=False)
        return losses

    def weigh(self, examples: Sequence[Sequence[str]]) -> list[float]:
        """How likely each answer is, as a logarithm."""
        with self.torch.no_grad():
            return [x for part in _parts(examples) for x in self._likelihoods(part).tolist()]

    def answer(self, requests: Sequence[Sequence[str]], tokens: int = _LONGEST_ANSWER) -> list[Any]:
        """Each one's text, and the probability of all of it: 0 if it did not come to an end."""
        return [answer for part in _parts(requests) for answer in self._generate(part, tokens)]

    def _generate(self, requests: Sequence[Sequence[str]], tokens: int) -> Iterator[Any]:
        inputs = self._padded([self._prompt(*request) for request in requests])
        end = self.tokenizer.eos_token_id
        made = self.model.generate(
            **inputs,
            do_sample=False,
            repetition_penalty=1.0,
            max_new_tokens=tokens,
            eos_token_id=end,
            pad_token_id=self.tokenizer.pad_token_id,
            return_dict_in_generate=True,
            output_logits=True,
        )
        chances = self.torch.stack([x.softmax(-1).max(-1).values for x in made.logits], dim=1)
        answers = made.sequences[:, inputs["input_ids"].shape[1] :].tolist()
        for ids, chance in zip(answers, chances, strict=True):
            length = ids.index(end) if end in ids else len(ids)
            certainty = chance[: length + 1].prod().item() if end in ids else 0.0
            yield self.tokenizer.decode(ids[:length]).strip(), certainty

    def _likelihoods(self, examples: Sequence[Sequence[str]]) -> Any:
        answers = [[*self._ids(answer), self.tokenizer.eos_token_id] for *_, answer in examples]
        whole = [self._prompt(*e[:2]) + ids for e, ids in zip(examples, answers, strict=True)]
        inputs, targets = self._padded(whole), self._padded(answers)
        positions = (inputs["attention_mask"].cumsum(-1) - 1).clamp(min=0)
        # The vocabulary is a fifth of a small model, so only the answers' positions get logits.
        # As indices: after a slice, torch copies the output layer for each row of the batch.
        kept = self.torch.arange(-targets["input_ids"].shape[1] - 1, -1, device=self.device)
        logits = self.model(**inputs, position_ids=positions, logits_to_keep=kept).logits
        chosen = (
            logits.float()
            .log_softmax(-1)
            .gather(-1, targets["input_ids"].unsqueeze(-1))
            .squeeze(-1)
        )
        return (chosen * targets["attention_mask"]).sum(-1)

    def _prompt(self, context: str, request: str) -> list[int]:
        messages = [{"role": "system", "content": context}, {"role": "user", "content": request}]
        template = self.tokenizer.apply_chat_template
        return self._ids(template(messages, tokenize=False, add_generation_prompt=True))

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def _padded(self, rows: list[list[int]]) -> Any:
        return self.tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self.device)


def _parts(items: Sequence[Sequence[str]], size: int = 32) -> list[Sequence[Sequence[str]]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _listen(orders: Queue[str]) -> None:
    for line in sys.stdin:
        orders.put(line)
    os._exit(0)  # whoever asked is gone, perhaps in the middle of a training


def main() -> None:
    sys.stdout = sys.stderr  # the libraries print
    orders = Queue[str]()
    try:
        learner = Learner(sys.argv[1])
        Thread(target=_listen, args=(orders,), daemon=True).start()
        while True:
            name, arguments = json.loads(orders.get(timeout=_IDLE_SECONDS))
            _send(result=getattr(learner, name)(**arguments))
    except Empty:
        pass
    except Exception as error:
        _send(error=f"{type(error).__name__}: {error}")
    os._exit(0)  # a thread that reads the input would hold up an orderly end


if __name__ == "__main__":
    main()
