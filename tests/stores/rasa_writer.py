"""Run by Rasa's Python: has Rasa itself write a conversation, half-way through a form, to a store.

rasa_writer.py BOT_FOLDER    (the store is that of the folder's endpoints.yml)
"""

import asyncio
import os
import sys

from rasa.core.agent import load_agent
from rasa.core.utils import AvailableEndpoints
from rasa.model_training import train_core


async def main(model):
    agent = await load_agent(model, endpoints=AvailableEndpoints.read_endpoints("endpoints.yml"))
    for message in ['/hire{"town": "Hull"}', "/restart", '/hire{"town": "York"}']:
        await agent.handle_text(message, sender_id="ann")


os.chdir(sys.argv[1])
asyncio.run(main(train_core("domain.yml", "config.yml", "data", "rasa_models")))
